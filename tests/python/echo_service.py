"""A service for the worker's tests: it runs cells and sends what they show."""

from .frontend import Frontend
from .shell import make_shell


class Service(Frontend):
    def __init__(self, channel):
        self.channel = channel
        self.shell = make_shell(self)

    def result(self, value, count):
        self.channel.send({"result": repr(value)})

    def cell(self, source):
        return self.shell.execute(source)
