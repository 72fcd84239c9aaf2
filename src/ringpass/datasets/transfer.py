"""Reading a file over HTTP, from any byte on and through passing faults.

pooch cannot resume, and huggingface_hub starts again after a kill, so ranges are asked for here.
"""

import re
import time
from collections.abc import Iterator
from itertools import chain

import requests
import urllib3

from ringpass.common.errors import RingpassError

_CHUNK = 1 << 20
_RETRY = urllib3.Retry(
    total=5,
    backoff_factor=1,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    raise_on_status=False,
)
_CUTS = 5  # in a row, with no new byte between them
_TIMEOUT_S = 60
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head)", re.IGNORECASE)


class Remote:
    """A file on a server. Making one proves that it is there and is no web page."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._session = requests.Session()
        self._session.headers["Accept-Encoding"] = "identity"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=_RETRY))
        with self._get("0-0") as response:
            self.has_ranges = response.status_code == 206
            header = "Content-Range" if self.has_ranges else "Content-Length"
            size = response.headers.get(header, "").rpartition("/")[2]
        self.size = int(size) if size.isdigit() else None
        chunks = self.stream(0, min(512, self.size) if self.size else None)
        self.head = b"".join(chunks) if self.size else next(chunks, b"")

    def stream(self, start: int, stop: int | None) -> Iterator[bytes]:
        """The bytes from `start` up to `stop`, or for as long as the server sends."""
        cuts = 0
        while stop is None or start < stop:
            try:
                for chunk in self._attempt(start, stop):
                    start, cuts = start + len(chunk), 0
                    yield chunk
                if stop is None or start == stop:
                    return
                cause = "it ends early"
            except urllib3.exceptions.HTTPError as error:
                cause = _first_cause(error)
            if cuts == _CUTS:
                raise RingpassError(
                    f"{self.url} keeps breaking off at byte {start} ({cause}); run again to resume"
                )
            time.sleep(2**cuts - 1)
            cuts += 1

    def _attempt(self, start: int, stop: int | None) -> Iterator[bytes]:
        with self._get(f"{start}-{'' if stop is None else stop - 1}") as response:
            # A server that ignores the range sends the file from its first byte.
            at = start if response.status_code == 206 else 0
            # Undecoded: some servers label a .tar.gz as gzip-encoded, and its hash is of the .gz.
            chunks = response.raw.stream(_CHUNK, decode_content=False)
            first = next(chunks, b"")
            if at == 0 and _WEB_PAGE.match(first):
                raise RingpassError(
                    f"{self.url} sent a web page, not the file: open it in a browser to see "
                    "whether it wants a sign-in or is over its quota"
                )
            for chunk in chain([first], chunks):
                if wanted := chunk[max(start - at, 0) : None if stop is None else stop - at]:
                    yield wanted
                at += len(chunk)
                if stop is not None and at >= stop:
                    return

    def _get(self, span: str) -> requests.Response:
        """Always from `url`: where it redirects to is often signed, and expires."""
        try:
            response = self._session.get(
                self.url, headers={"Range": f"bytes={span}"}, stream=True, timeout=_TIMEOUT_S
            )
        except requests.RequestException as error:
            raise RingpassError(f"{self.url} cannot be reached: {_first_cause(error)}") from None
        if not response.ok:
            response.close()
            raise RingpassError(
                f"{self.url} cannot be downloaded: {response.status_code} {response.reason}"
            )
        return response


def _first_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error)
