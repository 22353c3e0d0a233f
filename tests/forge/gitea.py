"""A real Gitea behind https://localhost, where the real `gh` looks for GitHub Enterprise's API."""

import json
import ssl
import subprocess
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import namespaces

PORT = 3000
USERS = "dev", "colleague", "visitor"
CONFIGURATION = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = https://localhost/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[api]
DEFAULT_PAGING_NUM = 3
"""


class Gateway(BaseHTTPRequestHandler):
    """Passes requests on. A test may look at each first, and answer in Gitea's place."""

    def serve(self):
        forge = self.server.forge
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        forge.requests.append(f"{self.command} {self.path}")
        answer = forge.intercept(self.command, self.path)
        if answer:
            status, headers, content = answer[0], answer[1].items(), json.dumps(answer[2]).encode()
        else:
            status, headers, content = send(self.command, self.path.replace("/api/v3", "/api/v1"), body, self.headers)
        with suppress(OSError):  # the client may have been killed
            self.send_response(status)
            for name, value in headers:
                if name.lower() not in ("transfer-encoding", "content-length"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass


def send(method, path, body, headers):
    with closing(HTTPConnection("127.0.0.1", PORT)) as connection:
        connection.request(method, path, body, dict(headers))
        reply = connection.getresponse()
        return reply.status, reply.getheaders(), reply.read()


class Gitea:
    def __init__(self, program, folder):
        namespaces.require()
        self.folder = folder
        self.reset()
        (folder / "app.ini").write_text(CONFIGURATION.format(port=PORT, folder=folder))
        # Gitea refuses to run as root, so it sees itself as another user.
        disguise = ["unshare", "--map-user=65534", "--map-group=65534"]
        self.command = [*disguise, program, "--work-path", folder, "--config", folder / "app.ini"]
        self.place = {"cwd": folder, "env": {"HOME": str(folder), "USER": "nobody", "PATH": "/usr/bin:/bin"}}
        self.admin("migrate")
        self.tokens = {user: self.add_user(user) for user in USERS}
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen([*self.command, "web"], stdout=log, stderr=log, **self.place)
        self.await_start()
        self.certificate = folder / "certificate.pem"
        self.gateway = self.open_gateway()

    def reset(self):
        self.requests = []
        self.intercept = lambda method, path: None

    def admin(self, words):
        return subprocess.check_output([*self.command, *words.split()], text=True, **self.place).splitlines()[-1]

    def add_user(self, name):
        account = f"--username {name} --email {name}@example.invalid --random-password --must-change-password=false"
        return self.admin(f"admin user create {account} --access-token --access-token-scopes all").split()[-1]

    def await_start(self):
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(OSError):
                return send("GET", "/api/v1/version", None, {})
            time.sleep(0.1)
        raise AssertionError(f"Gitea did not start:\n{(self.folder / 'log').read_text()[-2000:]}")

    def open_gateway(self):
        key = self.folder / "key.pem"
        request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -addext subjectAltName=DNS:localhost"
        subprocess.run([*request.split(), "-keyout", key, "-out", self.certificate], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        server = ThreadingHTTPServer(("127.0.0.1", 443), Gateway)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.forge = self
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server

    def call(self, method, path, body=None, user="dev"):
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        status, _, content = send(method, f"/api/v1/{path}", json.dumps(body) if body else None, headers)
        assert status < 300, f"{method} {path}: {status} {content}"
        return json.loads(content) if content else None

    def stop(self):
        self.gateway.shutdown()
        self.process.kill()
        self.process.wait()
