"""What every process that habitus starts has in common."""

import subprocess
from collections.abc import Mapping

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""As `creationflags`: on Windows, a child of the daemon would otherwise open a console."""

_DOWNLOAD_VARIABLES = (
    *("HF_ENDPOINT", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"),
)


def download_variables(env: Mapping[str, str]) -> dict[str, str]:
    """What a service or server needs to fetch the model behind a mirror or proxy.

    They are written into settings files, so an address that holds a password is left out.
    """
    return {name: env[name] for name in _DOWNLOAD_VARIABLES if env.get(name) and "@" not in env[name]}


def needs_password_to_download(env: Mapping[str, str]) -> bool:
    return any("@" in env.get(name, "") for name in _DOWNLOAD_VARIABLES)
