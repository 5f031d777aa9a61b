"""A directory of people, and things to do with it. The work is the standard library's."""

import ast
import copy
import csv
import difflib
import email
import io
import ipaddress
import json
import pprint
import random
import re
import textwrap
import tomllib
from collections.abc import Sized
from fractions import Fraction
from html.parser import HTMLParser


class Directory:
    def __init__(self, size: int) -> None:
        draw = random.Random(size).randrange
        self.people = [{"id": number, "name": f"Person {draw(1000)}", "balance": draw(100000),
                        "email": f"user.{number}@mail.example.org"} for number in range(size)]
        self.text = self.to_csv()

        def lines(form: str) -> str:
            return "".join(form.format(**person) for person in self.people)

        self.toml = lines('[[person]]\nname = "{name}"\nbalance = {balance}\n')
        self.html = lines('<li id="{id}"><a href="mailto:{email}">{name}</a> &amp; co</li>')
        self.message = lines("Cc: {name} <{email}>\n") + "\nHello\n"
        self.source = lines("people[{id}] = Person('{name}', balance={balance} / 100)\n")

    def round_trip(self) -> object:
        return json.loads(json.dumps(self.people))

    def to_csv(self) -> str:
        text = io.StringIO()
        csv.DictWriter(text, list(self.people[0])).writerows(self.people)
        return text.getvalue()

    def from_toml(self) -> Sized:
        return tomllib.loads(self.toml)

    def from_html(self) -> None:
        HTMLParser().feed(self.html)

    def forward(self) -> str:
        return email.message_from_string(self.message).as_string()

    def reformat(self) -> str:
        return ast.unparse(ast.parse(self.source))

    def show(self) -> str:
        return pprint.pformat(self.people)

    def wrap(self) -> str:
        return textwrap.fill(self.text, 40)

    def redact(self) -> str:
        return re.sub(r"(\w+)\.(\w+)@([a-z]+\.)+\w+", r"\1@...", self.text)

    def differences(self) -> list[str]:
        lines = self.text.splitlines()
        return list(difflib.unified_diff(lines, lines[::2]))

    def duplicate(self) -> object:
        return copy.deepcopy(self.people)

    def shares(self) -> Fraction:
        return sum((Fraction(1, 1 + number % 12) for number in range(len(self.people))), Fraction())

    def networks(self) -> Sized:
        return {ipaddress.ip_network(f"10.0.{person['id']}.0/24") for person in self.people}
