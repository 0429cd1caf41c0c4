"""A company's proxy on loopback, which signs with its own CA and wants a client certificate.

Whatever address it is asked for, it leads to one scripted model and nowhere else.
"""

import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from urllib.parse import urlsplit


def behind_proxy(machine, model, closed_port):
    """Gives the machine an endpoint that only the proxy, the CA and the certificate can reach."""
    server_certificate, server_key = _certificate(machine.folder, "server")
    client_certificate, client_key = _certificate(machine.folder, "client")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server_certificate, server_key)
    context.load_verify_locations(client_certificate)
    context.verify_mode = ssl.CERT_REQUIRED

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            with contextlib.suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                with (
                    context.wrap_socket(self.connection, server_side=True) as client,
                    socket.create_connection(("127.0.0.1", urlsplit(model.url).port)) as upstream,
                ):
                    _relay({client: upstream, upstream: client})

    proxy = machine.stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel))
    proxy.daemon_threads = True
    threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
    machine.stack.callback(proxy.shutdown)
    machine.env |= {
        "ANTHROPIC_BASE_URL": f"https://127.0.0.1:{closed_port}",
        "HTTPS_PROXY": f"http://127.0.0.1:{proxy.server_address[1]}",
        "NODE_EXTRA_CA_CERTS": server_certificate,
        "CLAUDE_CODE_CLIENT_CERT": client_certificate,
        "CLAUDE_CODE_CLIENT_KEY": client_key,
    }


def _relay(other_end):
    while True:
        for source in select.select(list(other_end), [], [])[0]:
            if not (data := source.recv(1 << 16)):
                return
            other_end[source].sendall(data)


def _certificate(folder, name):
    certificate, key = str(folder / f"{name}.pem"), str(folder / f"{name}.key")
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    subject = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", *options.split(), *subject, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
