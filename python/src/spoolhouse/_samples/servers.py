"""Requests for ranges of files on web servers and on S3. Failures that may pass are tried again."""

import functools
import os
import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from .stored import Access

REQUESTS_AT_ONCE = 40

# This limits the wait for each packet. A download that keeps coming may take as long as it needs.
_IDLE_SECONDS = 20
_TRIES = 10
_LONGEST_PAUSE_SECONDS = 300


class Reply(NamedTuple):
    size: int | None
    """Of the whole file."""
    seconds: int | None
    """Its modification time."""
    version: object
    """It changes when the file is written again."""
    data: bytes
    is_whole: bool = False
    """The server ignored the range, and `data` is all of the file."""


class Server(Protocol):
    """Both methods raise FileNotFoundError if there is no such file."""

    def get(self, url: str, offset: int, length: int) -> Reply:
        """The data are short if the file is."""

    def head(self, url: str) -> Reply: ...


def _size_in(content_range: str, offset: int) -> int | None:
    found = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", content_range)
    if not found or int(found[1]) != offset:
        raise OSError("the server answered with another range than was asked for")
    return None if found[2] == "*" else int(found[2])


class _Retry(urllib3.Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        seconds = super().parse_retry_after(retry_after)
        if seconds >= _LONGEST_PAUSE_SECONDS:
            raise OSError(f"the server is busy (Retry-After: {retry_after})")
        return seconds


class _Web:
    """It sends no login, not even one from `.netrc`."""

    def __init__(self, proxy: str | None) -> None:
        retries = _Retry(
            total=None,
            connect=2,
            read=2,
            other=0,
            redirect=20,
            status=_TRIES - 1,
            status_forcelist=[408, 429, 500, 502, 503, 504],
            backoff_factor=0.1,
            backoff_max=5,
            raise_on_status=False,
        )
        how: dict[str, Any] = {"maxsize": REQUESTS_AT_ONCE, "timeout": _IDLE_SECONDS}
        how["retries"] = retries
        if proxy and (login := urllib3.util.parse_url(proxy).auth):
            how["proxy_headers"] = urllib3.make_headers(proxy_basic_auth=unquote(login))
        self._pool = urllib3.ProxyManager(proxy, **how) if proxy else urllib3.PoolManager(**how)

    def _send(self, method: str, url: str, **more: str) -> urllib3.BaseHTTPResponse:
        # A range of a compressed reply would count the compressed bytes.
        headers = {"Accept-Encoding": "identity", "User-Agent": "spoolhouse", **more}
        try:
            response = self._pool.request(method, url, headers=headers, decode_content=not more)
        except urllib3.exceptions.MaxRetryError as error:
            raise OSError(str(error.reason)) from error
        if response.status in (404, 410):
            raise FileNotFoundError(url)
        if response.status not in (200, 206, 416):
            raise OSError(f"the server answered {response.status}")
        return response

    def get(self, url: str, offset: int, length: int) -> Reply:
        response = self._send("GET", url, Range=f"bytes={offset}-{offset + length - 1}")
        if _is_encoded(response.headers):
            response = self._send("GET", url)
        stamp, data = _stamp(response.headers), response.data
        if response.status == 200:
            return Reply(len(data), *stamp, data, is_whole=True)
        if response.status == 416:
            return Reply(None, *stamp, b"")
        return Reply(_size_in(response.headers.get("Content-Range", ""), offset), *stamp, data)

    def head(self, url: str) -> Reply:
        headers = self._send("HEAD", url).headers
        length = None if _is_encoded(headers) else headers.get("Content-Length")
        return Reply(int(length) if length else None, *_stamp(headers), b"")


def _is_encoded(headers: Mapping[str, str]) -> bool:
    return headers.get("Content-Encoding", "identity") != "identity"


def _stamp(headers: Mapping[str, str]) -> tuple[int | None, str | None]:
    """The ETag is left out, since the machines behind one name often disagree about it."""
    text = headers.get("Last-Modified")
    return int(parsedate_to_datetime(text).timestamp()) if text else None, text


class _S3:
    def __init__(self, is_anonymous: bool, pays: bool) -> None:
        import botocore.config
        import botocore.session

        session = botocore.session.Session()
        tries = session.get_config_variable("max_attempts") or _TRIES
        config = botocore.config.Config(
            signature_version=botocore.UNSIGNED if is_anonymous else None,
            retries={"mode": "standard", "total_max_attempts": tries},
            connect_timeout=_IDLE_SECONDS,
            read_timeout=_IDLE_SECONDS,
            max_pool_connections=REQUESTS_AT_ONCE,
        )
        # The AWS CLI and the Node side obey AWS_REGION, and botocore does not.
        self._client = session.create_client("s3", os.getenv("AWS_REGION") or None, config=config)
        self._payer = {"RequestPayer": "requester"} if pays and not is_anonymous else {}

    def _send(self, request: Callable[..., Any], url: str, **more: str) -> dict[str, Any]:
        bucket, _, key = url.removeprefix("s3://").partition("/")
        try:
            return dict(request(Bucket=bucket, Key=key, **self._payer, **more))
        except self._client.exceptions.ClientError as error:
            status = error.response["ResponseMetadata"].get("HTTPStatusCode")
            if status == 416:
                return {}
            code = error.response["Error"].get("Code")
            if status == 404 and code != "NoSuchBucket":
                raise FileNotFoundError(url) from None
            # The server's own words may quote the access key.
            raise OSError(f"the server answered {status} ({code})") from None

    def get(self, url: str, offset: int, length: int, tries: int = 3) -> Reply:
        found = self._send(
            self._client.get_object, url, Range=f"bytes={offset}-{offset + length - 1}"
        )
        if not found:
            return Reply(None, None, None, b"")
        try:
            data = found["Body"].read()
        except Exception:
            # botocore tries a request again, but not a body that breaks off.
            if tries == 1:
                raise
            time.sleep(0.1)
            return self.get(url, offset, length, tries - 1)
        size = _size_in(found.get("ContentRange", ""), offset)
        return Reply(size, int(found["LastModified"].timestamp()), found["ETag"], data)

    def head(self, url: str) -> Reply:
        found = self._send(self._client.head_object, url)
        seconds = int(found["LastModified"].timestamp())
        return Reply(found["ContentLength"], seconds, found["ETag"], b"")

    def put(self, url: str, path: Path) -> None:
        from botocore.exceptions import BotoCoreError

        with path.open("rb") as body:
            try:
                self._send(functools.partial(self._client.put_object, Body=body), url)
            except BotoCoreError as error:
                raise OSError(str(error)) from error


class _Other:
    """Any other scheme that fsspec knows, such as `gs://`."""

    def __init__(self, scheme: str) -> None:
        import fsspec

        self._files = fsspec.filesystem(scheme, skip_instance_cache=True)

    def get(self, url: str, offset: int, length: int) -> Reply:
        return Reply(None, None, None, self._files.cat_file(url, offset, offset + length))

    def head(self, url: str) -> Reply:
        return Reply(self._files.size(url), None, None, b"")


@functools.lru_cache(maxsize=16)
def _server(scheme: str, proxy: str | None, anonymous: bool, pays: bool, _: object) -> Server:
    if scheme in ("http", "https"):
        return _Web(proxy)
    return _S3(anonymous, pays) if scheme == "s3" else _Other(scheme)


def server_of(url: str, access: Access) -> Server:
    """Connections are kept, but not across a fork or a change of the environment's settings."""
    scheme, host, *_ = urlsplit(url)
    proxy = getproxies().get(scheme)
    if proxy and proxy_bypass(host):
        proxy = None
    elif proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    settings = [
        (name, os.environ[name]) for name in os.environ if name.startswith(("AWS_", "SSL_"))
    ]
    pays = access.requester_pays or os.getenv("AWS_REQUEST_PAYER") == "requester"
    return _server(scheme, proxy, access.anonymous, pays, (os.getpid(), frozenset(settings)))


def upload(path: Path, url: str) -> None:
    """To S3, with the user's credentials."""
    cast(_S3, server_of(url, Access())).put(url, path)
