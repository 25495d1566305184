uri: null # null is MLFLOW_TRACKING_URI, or else ./mlruns/mlflow.db
experiment: gwmatter
