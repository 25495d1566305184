"""Keep a tracking URI's credentials out of everything that is printed or saved."""

import os
import re
from urllib.parse import unquote

_USER_INFO = re.compile(r"(?P<scheme>\w[\w+]*)://(?!/)(?P<user>[^\s:/@]*)(?::(?P<password>\S*))?@")
_SECRET_QUERY = re.compile(r"(?i)(?<=[?&])(password|passwd|pwd|token|secret|sslpassword)=[^&\s]*")


def redact(text: str) -> str:
    return _SECRET_QUERY.sub(r"\1=***", _USER_INFO.sub(r"\g<scheme>://", text))


def without_credentials(uri: str) -> str:
    """Move credentials to the variables that clients read, so their errors cannot quote them."""
    match = _USER_INFO.match(uri)
    if match is None:
        return uri
    if match["scheme"] in ("http", "https"):
        names = "MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD"
    elif match["scheme"].startswith("postgresql"):
        names = "PGUSER", "PGPASSWORD"
    else:
        return uri
    for name, value in zip(names, (match["user"], match["password"]), strict=True):
        if value is not None:
            os.environ[name] = unquote(value)
    return f"{match['scheme']}://{uri[match.end() :]}"
