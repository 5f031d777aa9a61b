"""The action's comment, against a mock of the issue comments of GitHub's REST API."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from driver import ROOT, tool

BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "someone", "type": "User"}
# Who each token is, and whether it may write.
TOKENS = {"workflow": (BOT, True), "fork": (BOT, False), "personal": (PERSON, True)}


class Api(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def respond(self):
        user, may_write = TOKENS[self.headers["Authorization"].removeprefix("Bearer ")]
        url, comments = urlsplit(self.path), self.server.comments
        if url.path == "/user":
            return (200, user) if user is PERSON else (403, {})
        if (self.command, url.path) == ("GET", "/repos/o/r/issues/7/comments"):
            query = {key: int(value) for key, (value,) in parse_qs(url.query).items()}
            size = min(query.get("per_page", 30), 100)
            return 200, comments[size * (query.get("page", 1) - 1):][:size]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if not may_write:
            return 403, {"message": "Resource not accessible by integration"}
        if (self.command, url.path) == ("POST", "/repos/o/r/issues/7/comments"):
            comments.append({"id": len(comments), "user": user, "body": body})
            return 201, comments[-1]
        assert self.command == "PATCH"
        edited = comments[int(re.fullmatch(r"/repos/o/r/issues/comments/(\d+)", url.path)[1])]
        edited["body"] = body
        return 200, edited

    def serve(self):
        status, document = self.respond()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    do_GET = do_POST = do_PATCH = serve


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def comment(project, github, text, token="workflow", folder=".", event=None):
    report = project.root / "report.md"
    report.unlink(missing_ok=True)
    if text is not None:
        report.write_text(text)
    event = project.write("event.json", json.dumps(event or {"pull_request": {"number": 7}}))
    return tool(ROOT / "scripts/action-comment.sh", report, env={
        **os.environ, "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}", "no_proxy": "*",
        "GITHUB_REPOSITORY": "o/r", "GITHUB_EVENT_PATH": str(event), "INPUT_TOKEN": token,
        "INPUT_WORKING_DIRECTORY": folder})


def bodies(github):
    return [one["body"].split("\n", 1)[-1] for one in github.comments]


@pytest.mark.parametrize("token", ["workflow", "personal"])
def test_one_comment_is_kept_up_to_date_however_many_come_before_it(project, github, token):
    github.comments += [{"id": number, "user": PERSON, "body": "+1"} for number in range(100)]
    assert comment(project, github, "first", token) == ""
    comment(project, github, 'second "$(x)" \\ é\n', token)
    assert bodies(github)[100:] == ['second "$(x)" \\ é\n']


def test_a_copy_by_someone_else_and_another_projects_comment_are_left_alone(project, github):
    comment(project, github, "theirs", "personal")
    comment(project, github, "other", folder="other")
    comment(project, github, "ours")
    assert bodies(github) == ["theirs", "other", "ours"]


def test_a_run_with_no_report_takes_back_the_last_verdict(project, github):
    comment(project, github, "all is well")
    comment(project, github, None)
    assert bodies(github) == ["The comparison could not be made. The job's log says why.\n"]


def test_a_fork_gets_a_notice_and_a_push_gets_nothing(project, github):
    assert comment(project, github, "report", "fork").startswith("::notice::")
    assert comment(project, github, "report", event={"ref": "refs/heads/main"}) == ""
    assert not github.comments
