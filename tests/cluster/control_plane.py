"""A real API server, Job controller and scheduler on loopback."""

import json
import ssl
import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPSConnection

import namespaces

TOKEN = "test-token"
PORT = 6443


class ControlPlane:
    def __init__(self, folder):
        namespaces.require()
        self.folder, self.processes = folder, []
        self.key, self.certificate, self.kubeconfig = folder / "key.pem", folder / "cert.pem", folder / "kubeconfig"
        request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=cluster -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [*request.split(), "-keyout", self.key, "-out", self.certificate], check=True, capture_output=True
        )
        self.trust = ssl.create_default_context(cafile=self.certificate)
        (folder / "tokens.csv").write_text(f"{TOKEN},admin,1,system:masters\n")
        self.write_kubeconfig()
        self.start(
            "etcd",
            "--unsafe-no-fsync --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379",
        )
        self.start(
            "kube-apiserver",
            "--etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 127.0.0.1"
            " --endpoint-reconciler-type none --tls-cert-file cert.pem --tls-private-key-file key.pem"
            " --token-auth-file tokens.csv --service-account-key-file key.pem"
            " --service-account-signing-key-file key.pem --service-account-issuer https://127.0.0.1:6443"
            " --service-cluster-ip-range 127.1.0.0/24"
            " --disable-admission-plugins ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection"
            " --kubelet-preferred-address-types InternalIP",
        )
        self.await_start()
        common = "--kubeconfig kubeconfig --secure-port 0 --leader-elect=false"
        self.start("kube-controller-manager", f"{common} --controllers job,persistentvolume-binder,garbagecollector")
        self.start("kube-scheduler", common)

    def write_kubeconfig(self):
        cluster = {"server": f"https://127.0.0.1:{PORT}", "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(config))

    def start(self, name, options):
        with open(self.folder / f"{name}.log", "w") as log:
            argv = [namespaces.program(name), *options.split()]
            self.processes.append(subprocess.Popen(argv, cwd=self.folder, env={}, stdout=log, stderr=log))

    def await_start(self):
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline and all(process.poll() is None for process in self.processes):
            with suppress(OSError, AssertionError):
                return self.call("GET", "/api/v1/namespaces/default")
            time.sleep(0.2)
        raise AssertionError(f"no API server:\n{(self.folder / 'kube-apiserver.log').read_text()[-2000:]}")

    def call(self, method, path, body=None):
        kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        with closing(HTTPSConnection("127.0.0.1", PORT, context=self.trust)) as connection:
            headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": kind}
            connection.request(method, path, json.dumps(body) if body else None, headers)
            reply = connection.getresponse()
            content = reply.read()
        assert reply.status < 300, f"{method} {path}: {reply.status} {content}"
        return json.loads(content)

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()
