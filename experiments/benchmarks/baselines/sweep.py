"""The same jobs, as a careful user would log them with plain Hydra and MLflow.

They run on every core through Hydra's joblib launcher, and scikit-learn skips its checks. Only the
final fit is autologged. The model's requirements and signature are given, and not inferred.
"""

import os

os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}

import hydra
import mlflow.sklearn
import pandas as pd
import sklearn
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss, matthews_corrcoef
from sklearn.model_selection import GroupKFold, cross_val_predict


@hydra.main(None, version_base="1.3")
def job(config):
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    table = pd.read_csv(config.path)
    inputs = pd.DataFrame(
        {"total_mass": table.mass_1 + table.mass_2, "mass_ratio": table.mass_2 / table.mass_1}
    ).join(table[["lambda_tilde", "chi_eff"]])
    prompt, model = table.lifetime_max_ms <= 2, GradientBoostingClassifier(random_state=config.seed)
    mlflow.set_tracking_uri("sqlite:///baseline.db")
    with mlflow.start_run():
        mlflow.sklearn.autolog(disable=True)
        for repeat in range(3):
            folds = GroupKFold(5, shuffle=True, random_state=repeat)
            given = cross_val_predict(
                model, inputs, prompt, groups=table.eos_family, cv=folds, method="predict_proba"
            )[:, 1]
            mlflow.log_metrics(
                {
                    "log_loss": log_loss(prompt, given),
                    "mcc": matthews_corrcoef(prompt, given > 0.5),
                },
                step=repeat,
            )
        mlflow.sklearn.autolog(log_models=False)
        model.fit(inputs, prompt)
        mlflow.sklearn.log_model(
            model,
            name="model",
            signature=ModelSignature(
                Schema([ColSpec("double", name) for name in inputs]), Schema([ColSpec("boolean")])
            ),
            serialization_format="cloudpickle",
            pip_requirements=["scikit-learn"],
        )


if __name__ == "__main__":
    # Workers that create the store at once crash.
    mlflow.MlflowClient("sqlite:///baseline.db").search_experiments()
    job()
