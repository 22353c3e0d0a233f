"""Stand-ins for two nodes. A real kubelet would change the machine's cgroups and sysctls.

They make a folder for each volume claim, run each pod's command as a process with its volumes mounted, send SIGTERM
when the pod is deleted, report its exit code, and serve its log. Images and `securityContext` mean nothing here.
"""

import re
import shlex
import ssl
import subprocess
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAMES = "node-a", "node-b"
KUBELET_PORT = 10250


def expand(text, env):
    """As Kubernetes reads an argument or a variable."""
    return re.sub(r"\$\$|\$\((\w+)\)", lambda match: env.get(match[1], match[0]) if match[1] else "$", text)


def path_of(kind, item):
    return f"/api/v1/namespaces/{item['metadata']['namespace']}/{kind}/{item['metadata']['name']}"


class Logs(BaseHTTPRequestHandler):
    def do_GET(self):
        content = (self.server.folder / f"{self.path.split('/')[3]}.log").read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Nodes:
    def __init__(self, plane, folder):
        self.plane, self.folder = plane, folder
        self.image_env = {}  # what an image would bring
        self.running = {}  # the process of each pod, by its name
        self.terminated = set()
        for name in NAMES:
            self.register(name)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(plane.certificate, plane.key)
        self.server = ThreadingHTTPServer(("127.0.0.1", KUBELET_PORT), Logs)
        self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.server.folder = folder
        self.stopping = threading.Event()
        self.threads = [threading.Thread(target=work) for work in (self.server.serve_forever, self.work)]
        for thread in self.threads:
            thread.start()

    def register(self, name):
        room = {"cpu": "4", "memory": "8Gi", "pods": "3"}
        status = {
            "capacity": room,
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": KUBELET_PORT}},
        }
        self.plane.call("POST", "/api/v1/nodes", {"metadata": {"name": name}, "status": status})

    def work(self):
        while not self.stopping.wait(0.5):
            try:
                for claim in self.plane.call("GET", "/api/v1/persistentvolumeclaims")["items"]:
                    self.provide(claim)
                for pod in self.plane.call("GET", "/api/v1/pods")["items"]:
                    if pod["spec"].get("nodeName"):
                        self.tend(pod)
            except Exception:  # such as a pod that has just gone: the next round sees how things are
                traceback.print_exc()

    def provide(self, claim):
        metadata = claim["metadata"]
        volume = self.folder / f"{metadata['namespace']}-{metadata['name']}"
        if volume.exists():
            return
        spec = {
            "capacity": claim["spec"]["resources"]["requests"],
            "accessModes": claim["spec"]["accessModes"],
            "hostPath": {"path": str(volume)},
            "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
        }
        self.plane.call("POST", "/api/v1/persistentvolumes", {"metadata": {"name": volume.name}, "spec": spec})
        volume.mkdir()

    def tend(self, pod):
        name, phase = pod["metadata"]["name"], pod["status"]["phase"]
        deleted = "deletionTimestamp" in pod["metadata"]
        process = self.running.get(name)
        if phase in ("Succeeded", "Failed"):
            if deleted and pod["metadata"]["deletionGracePeriodSeconds"]:
                self.plane.call("DELETE", path_of("pods", pod), {"gracePeriodSeconds": 0})
        elif not process and deleted:
            self.report(pod, 143)
        elif not process:
            self.running[name] = self.launch(pod)
            self.plane.call("PATCH", f"{path_of('pods', pod)}/status", {"status": {"phase": "Running"}})
        elif process.poll() is not None:
            self.report(pod, process.returncode if process.returncode >= 0 else 128 - process.returncode)
        elif deleted and name not in self.terminated:
            self.terminated.add(name)
            process.terminate()

    def source_of(self, pod, volume):
        namespace = pod["metadata"]["namespace"]
        if "persistentVolumeClaim" in volume:
            return self.folder / f"{namespace}-{volume['persistentVolumeClaim']['claimName']}"
        folder = self.folder / f"{pod['metadata']['name']}-{volume['name']}"
        folder.mkdir(exist_ok=True)
        path = f"/api/v1/namespaces/{namespace}/configmaps/{volume['configMap']['name']}"
        for name, text in self.plane.call("GET", path)["data"].items():
            (folder / name).write_text(text)
        return folder

    def launch(self, pod):
        (container,) = pod["spec"]["containers"]
        sources = {volume["name"]: self.source_of(pod, volume) for volume in pod["spec"]["volumes"]}
        env = {**self.image_env, "NODE_NAME": pod["spec"]["nodeName"], "POD_NAME": pod["metadata"]["name"]}
        for variable in container["env"]:
            env[variable["name"]] = expand(variable.get("value", ""), env)
        lines = ["mount -t tmpfs none /mnt"]
        for mount in container["volumeMounts"]:
            source, target = shlex.quote(str(sources[mount["name"]])), mount["mountPath"]
            lines += [f"mkdir {target}", f"mount --bind {source} {target}"]
        command = [expand(word, env) for word in container["command"] + container["args"]]
        argv = ["unshare", "--mount", "sh", "-ec", "\n".join([*lines, 'exec "$@"']), "sh", *command]
        with open(self.folder / f"{pod['metadata']['name']}.log", "w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(argv, cwd="/", env=env, start_new_session=True, **streams)

    def report(self, pod, code):
        (container,) = pod["spec"]["containers"]
        state = {"name": container["name"], "image": container["image"], "imageID": "", "ready": False}
        state |= {"restartCount": 0, "state": {"terminated": {"exitCode": code, "containerID": "process://1"}}}
        status = {"phase": "Failed" if code else "Succeeded", "containerStatuses": [state]}
        self.plane.call("PATCH", f"{path_of('pods', pod)}/status", {"status": status})

    def stop(self):
        self.stopping.set()
        self.server.shutdown()
        for thread in self.threads:
            thread.join()
        for process in self.running.values():
            process.kill()
            process.wait()
