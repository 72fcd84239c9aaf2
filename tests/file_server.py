"""A loopback server that misbehaves on request, and archives for it to serve."""

import io
import re
import struct
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = b"<!DOCTYPE html><html><body>Sign in to go on</body></html>"


class FileServer(ThreadingHTTPServer):
    """Serves `files` by their last path segment, after a redirect, as the hub does."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.has_ranges, self.tells_size = {}, True, True
        # Given a request's file, start and stop: None, a status, "page", or ("cut", byte).
        self.fault = lambda name, start, stop: None
        self.requests = []  # file and bytes sent
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def sent(self):
        return sum(size for _, size in self.requests)

    def handle_error(self, request, client_address):
        """A client may hang up once it has what it needs."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.rpartition("/")[2]
        if not self.path.startswith("/store/"):
            return self._reply(302, {"Location": f"/store/{name}"})
        if name not in server.files:
            return self._reply(404)
        data, status, headers = server.files[name], 200, {}
        start, stop = 0, len(data)
        if server.has_ranges and (span := re.match(r"bytes=(\d+)-(\d*)", self.headers["Range"])):
            start, stop = int(span[1]), min(int(span[2] or stop) + 1, stop)
            status, headers = 206, {"Content-Range": f"bytes {start}-{stop - 1}/{len(data)}"}
        if server.tells_size:
            headers["Content-Length"] = stop - start
        match server.fault(name, start, stop):
            case "page":
                return self._reply(200, {"Content-Length": len(PAGE)}, PAGE)
            case int(status):
                return self._reply(status)
            case ("cut", at):
                stop = max(start, min(stop, at))
        server.requests.append((name, stop - start))
        return self._reply(status, headers, data[start:stop])

    def _reply(self, status, headers=None, body=b""):
        self.send_response(status)
        for key, value in (headers or {}).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def zip_of(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def split_7z(content, count):
    """The volumes of a 7z that stores one file. Its index, which ringpass skips, is blank."""
    index = bytes(98)
    sizes = struct.pack("<QQI", len(content), len(index), zlib.crc32(index))
    whole = b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(sizes)) + sizes
    whole += content + index
    step = -(-len(whole) // count)
    return [whole[start : start + step] for start in range(0, len(whole), step)]
