"""Headless Firefox, driven through its Marionette protocol."""

import json
import os
import socket
import subprocess

from driver import wait_until


class Firefox:
    PROGRAM = os.environ.get("FIREFOX", "firefox-esr")

    def __init__(self, folder):
        folder.mkdir()
        # With no names to look up, it cannot call its maker's services.
        (folder / "user.js").write_text(
            'user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);')
        self.port_file = folder / "MarionetteActivePort"
        self.process = subprocess.Popen(
            [self.PROGRAM, "--headless", "--marionette", "--no-remote", "--profile", folder],
            env={**os.environ, "HOME": str(folder)}, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL)

    def __enter__(self):
        try:
            wait_until(lambda: self.port_file.exists() and self.port_file.read_text())
            address = ("127.0.0.1", int(self.port_file.read_text()))
            self.stream = socket.create_connection(address, timeout=120).makefile("rwb")
            self.receive()
            self.call("WebDriver:NewSession")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def receive(self):
        size = b""
        while (byte := self.stream.read(1)).isdigit():
            size += byte
        return json.loads(self.stream.read(int(size)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def open(self, path):
        self.call("WebDriver:Navigate", url=path.resolve().as_uri())

    def click(self, selector):
        element, = self.call("WebDriver:FindElement", using="css selector", value=selector).values()
        self.call("WebDriver:ElementClick", id=element)

    def wait_for(self, expression):
        wait_until(lambda: self.call("WebDriver:ExecuteScript", script=f"return {expression}"))

    def wait_for_text(self, selector, text):
        self.wait_for(f"document.querySelector('{selector}')?.textContent.includes('{text}')")
