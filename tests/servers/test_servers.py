"""The same audit through real MariaDB and MySQL servers, however they are reached and set up."""

from __future__ import annotations

import os
import re
import socket
import subprocess
from functools import cache
from pathlib import Path

from harness import ROOT, AuditTest, Fixture, Result, Site, fixture, run_audit, scratch
from server import Server

PASSWORD = "c0rrect-h0rse;battery"
TOOLS = Path(os.environ.get("TOOLS", ROOT / "build/tools"))
READS = re.compile(r"\(?(SELECT|SHOW|SET (SESSION|NAMES|autocommit))\b", re.IGNORECASE)
LOCKS_OR_WRITES = re.compile(r"\b(FOR UPDATE|FOR SHARE|LOCK IN|INTO)\b", re.IGNORECASE)


@cache
def certificate(name: str, issuer: str = "", address: str = "127.0.0.1") -> tuple[Path, Path]:
    """A certificate and its key; without an issuer, that of an authority."""
    pem, key = (scratch() / f"{name}.{kind}" for kind in ("pem", "key"))
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    if issuer:
        issuer_pem, issuer_key = certificate(issuer)
        command += ["-CA", issuer_pem, "-CAkey", issuer_key]
        command += ["-addext", f"subjectAltName=IP:{address}"]
        command += ["-addext", "basicConstraints=CA:FALSE"]
    subprocess.run([*command, "-out", pem, "-keyout", key], check=True, capture_output=True)
    return pem, key


def authority(name: str = "authority") -> Path:
    return certificate(name)[0]


def tls_settings(address: str = "127.0.0.1") -> list[str]:
    pem, key = certificate("server", "authority", address)
    return [f"--ssl-ca={authority()}", f"--ssl-cert={pem}", f"--ssl-key={key}"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def private_file(text: str) -> Path:
    path = scratch() / "settings"
    path.touch(0o600)
    path.write_text(text)
    return path


class Database:
    """A server on loopback with the 22.05 fixture, and accounts that may do anything to it."""

    def __init__(self, program: str, *settings: str) -> None:
        self.port = free_port()
        network = ["--skip-networking=0", "--bind-address=127.0.0.1", f"--port={self.port}"]
        logging = ["--general-log", "--log-output=TABLE"]
        self.server = Server(*network, *logging, *settings, program=program)
        self.site = Fixture("22.05", self.server)
        for user, demand in (("plain", "NONE"), ("encrypted", "SSL"), ("certified", "X509")):
            self.server.sql(
                f"CREATE USER {user}@localhost IDENTIFIED BY '{PASSWORD}' REQUIRE {demand};"
                f"GRANT ALL ON *.* TO {user}@localhost"
            )

    def option_file(self, user: str, password: str = PASSWORD, **tls: object) -> list:
        keys = {"host": "127.0.0.1", "port": self.port, "user": user, "password": password}
        keys |= {"database": self.site.database, **tls}
        lines = "".join(f'{key.replace("_", "-")}="{value}"\n' for key, value in keys.items())
        return ["--defaults-file", private_file(f"[audit]\n{lines}")]

    def slurmdbd_conf(self, user: str, password: str = PASSWORD, **tls: object) -> list:
        keys = {"Host": "127.0.0.1", "Port": self.port, "User": user, "Pass": password}
        keys["Loc"] = self.site.database
        if tls:
            keys["Parameters"] = ",".join(f"{key.upper()}={value}" for key, value in tls.items())
        lines = "".join(f"Storage{key}={value}\n" for key, value in keys.items())
        return ["--slurmdbd-conf", private_file(lines)]

    def audit(self, connection: list, *args: object) -> Result:
        site = ["--slurm-conf", self.site.slurm_conf, "--logs", self.site.logs]
        return run_audit(*args, *connection, *site, *self.site.window(), tz=self.site.tz)

    def requests_of(self, user: str) -> list[tuple[str, str]]:
        """What the general log holds from this user: the kind of each request, and its text."""
        rows = self.server.sql(
            f"SELECT command_type, HEX(argument) FROM general_log WHERE user_host LIKE '{user}[%'"
        )
        return [(kind, bytes.fromhex(text).decode(errors="replace")) for kind, text in rows]


def report(result: Result) -> list[dict[str, str]]:
    """Each copy of a fixture has its logs in another folder."""
    return [{**row, "evidence_file": ""} for row in result.rows]


@cache
def reference(name: str = "22.05") -> list[dict[str, str]]:
    rows = report(fixture(name).audit())
    assert rows
    return rows


class AnyServer:
    program: str
    without_tls: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.db = Database(cls.program, *tls_settings())
        cls.addClassCleanup(cls.db.server.stop)

    def another(self, *settings: str) -> Database:
        db = Database(self.program, *settings)
        self.addCleanup(db.server.stop)
        return db

    def each_source(self, db: Database, *account: str, **tls: object):
        """The options that connect through an option file, then through slurmdbd.conf."""
        return [write(*account, **tls) for write in (db.option_file, db.slurmdbd_conf)]

    def assert_full_report(self, result: Result, name: str = "22.05") -> None:
        self.assert_status(result, 1)
        self.assertEqual(report(result), reference(name))

    def assert_connects(self, *account: str, **tls: object) -> None:
        for connection in self.each_source(self.db, *account, **tls):
            # Empties the cache of caching_sha2_password, so that the whole exchange is tried.
            self.db.server.sql("FLUSH PRIVILEGES")
            with self.subTest(connection[0]):
                self.assert_full_report(self.db.audit(connection))

    def assert_tls_refused(self, db: Database, **tls: object) -> None:
        before = db.requests_of("plain")
        for connection in self.each_source(db, "plain", **tls):
            with self.subTest(connection[0]):
                result = db.audit(connection)
                self.assert_status(result, 2)
                self.assertRegex(result.stderr, "TLS|SSL")
                self.assertEqual(db.requests_of("plain"), before)

    def test_every_schema_is_read_over_the_socket(self) -> None:
        for name in ("2.6", "17.11", "22.05", "26.05"):
            with self.subTest(name):
                self.assert_full_report(Fixture(name, self.db.server).audit(), name)

    def test_a_password_logs_in_over_tcp(self) -> None:
        self.assert_connects("plain")

    def test_the_servers_sql_mode_changes_nothing(self) -> None:
        self.addCleanup(self.db.server.sql, "SET GLOBAL sql_mode = DEFAULT")
        modes = (
            "",
            "ANSI_QUOTES",
            "ONLY_FULL_GROUP_BY",
            "NO_BACKSLASH_ESCAPES",
            "ANSI,TRADITIONAL",
        )
        for mode in modes:
            with self.subTest(mode):
                self.db.server.sql(f"SET GLOBAL sql_mode = '{mode}'")
                self.assert_full_report(self.db.site.audit())

    def test_names_survive_every_character_set(self) -> None:
        names = {"latin1": "größe 模拟 🧪", "utf8mb3": "größe 模拟", "utf8mb4": "größe 模拟 🧪"}
        for charset, name in names.items():
            with self.subTest(charset):
                site = Site(server=self.db.server)
                for table in ("job", "step"):
                    convert = f"ALTER TABLE lab_{table}_table CONVERT TO CHARACTER SET {charset}"
                    site.sql(f"SET sql_mode=''; {convert}")
                site.job(job_name=name).step(0, step_name=name, end=0)
                self.assertEqual(site.audit().column("job_name", "step_name"), [(name, name)])

    def test_tls_is_used_when_an_authority_is_named(self) -> None:
        self.assert_connects("encrypted", ssl_ca=authority())

    def test_a_client_certificate_is_presented(self) -> None:
        pem, key = certificate("client", "authority")
        self.assert_connects("certified", ssl_ca=authority(), ssl_cert=pem, ssl_key=key)

    def test_a_certificate_from_another_authority_is_refused(self) -> None:
        self.assert_tls_refused(self.db, ssl_ca=authority("stranger"))

    def test_a_certificate_for_another_host_is_refused(self) -> None:
        self.assert_tls_refused(self.another(*tls_settings("127.0.0.9")), ssl_ca=authority())

    def test_a_server_without_tls_is_refused(self) -> None:
        db = self.another(self.without_tls)
        self.assert_tls_refused(db, ssl_ca=authority())
        pem, key = certificate("client", "authority")
        self.assert_tls_refused(db, ssl_cert=pem, ssl_key=key)

    def test_an_account_that_may_write_only_reads(self) -> None:
        connection, job = self.db.option_file("plain"), reference()[0]["job_id"]
        for args in ([], ["--all"], ["--jobs", job], ["explain", job], ["doctor"]):
            self.assertIn(self.db.audit(connection, *args).status, (0, 1), args)
        requests = self.db.requests_of("plain")
        queries = [text for kind, text in requests if kind not in ("Close stmt", "Quit")]
        self.assertTrue(any("step_table" in text for text in queries))
        for text in queries:
            statement = re.sub(r"--.*|/\*[\s\S]*?\*/", "", text).strip()
            self.assertRegex(statement, READS)
            self.assertNotRegex(statement, LOCKS_OR_WRITES)

    def test_no_output_holds_the_password(self) -> None:
        outputs = [
            f"--output={self.tmp}/r.{end}" for end in ("csv", "jsonl", "html", "txt", "prom")
        ]
        environment = ["--log-command", f"env >{self.tmp}/environment"]
        runs = (outputs, environment, [f"--state={self.tmp}/state"], ["--print-sql"], ["doctor"])
        said = ""
        for password in (PASSWORD, PASSWORD + "-mistyped"):
            for connection in self.each_source(self.db, "plain", password):
                results = [self.db.audit(connection, *args) for args in runs]
                self.assert_status(results[0], 1 if password == PASSWORD else 2)
                said += "".join(result.stdout + result.stderr for result in results)
        files = list(self.tmp.iterdir())
        self.assertGreaterEqual(len(files), len(outputs) + 2)
        self.assertNotIn(PASSWORD, said + "".join(path.read_text() for path in files))


class MariaDB(AnyServer, AuditTest):
    program = ""
    without_tls = "--skip-ssl"


class MySQL(AnyServer, AuditTest):
    program = str(TOOLS / "mysql-server/bin/mysqld")
    without_tls = "--tls-version="

    def test_accounts_use_caching_sha2_password(self) -> None:
        plugin = self.db.server.sql("SELECT plugin FROM user WHERE user = 'plain'")
        self.assertEqual(plugin, [["caching_sha2_password"]])
