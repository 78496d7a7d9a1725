"""A web server on loopback that can resume a download, and cut one."""

import contextlib
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def empty_box(provider):
    """Vagrant needs no disk until it boots one. The padding makes it worth resuming."""
    files = {"metadata.json": json.dumps({"provider": provider}).encode(), "pad": bytes(10**6)}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        server.starts.append(start)
        data = server.files.get(self.path)
        if data is None:
            return self.send_error(404)
        start = start if server.can_resume else 0
        if start >= len(data):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        self.wfile.write(memoryview(data)[start:][: server.cut_after])

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def box_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.starts = {}, []
        server.can_resume, server.cut_after = True, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
