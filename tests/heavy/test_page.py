"""The HTML page in a real browser."""

from browser import Browser
from harness import AuditTest, Site, fixture, run_audit, scratch

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<!--<script>",
    "\"'><svg onload=alert(1)>",
    "{{script}} ${alert(1)} &amp;",
    "__proto__",
    "Größe 计算",
]
JOBS = "#steps tbody button"


class Page(AuditTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.capture = scratch() / "capture.html"
        cls.rows = fixture("22.05").audit("-o", cls.capture, "-o", "-").rows

    def tearDown(self):
        trouble = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        self.assertEqual(self.browser.seen(*trouble), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def shown(self):
        return self.browser.texts("#shown")[0]

    def assert_lists(self, wanted):
        names = [f"{row['job_id']}.{row['step']}".rstrip(".") for row in self.rows if wanted(row)]
        self.assertTrue(names)
        self.assertCountEqual(self.browser.texts(JOBS), names)

    def test_hostile_text_stays_text(self):
        site = Site()
        for name in HOSTILE:
            job = site.job(job_name=name, account=name, partition=name)
            job.step(0, end=0, silent=["n1"], step_name=name)
        self.assert_status(site.audit("-o", page := self.tmp / "page.html"), 1)
        self.browser.open(page)
        self.browser.evaluate(f"document.querySelectorAll('{JOBS}').forEach((job) => job.click())")
        for selector in ("#steps td.clip", "#steps dd", "#cost b"):
            self.assertLessEqual(set(HOSTILE), set(self.browser.texts(selector)), selector)
        self.assertEqual(len(self.browser.texts("script, img, svg")), 3)

    def test_the_keyboard_leads_from_an_incident_to_its_evidence(self):
        self.browser.open(self.capture)
        for _ in range(len(self.browser.texts("nav a")) + 1):
            self.browser.press("Tab")
        self.browser.press("Enter")
        self.assert_lists(lambda row: row["incident"] == "1")
        self.browser.press("Enter", on=JOBS)
        first = next(row for row in self.rows if row["incident"] == "1")
        (detail,) = self.browser.texts(".detail")
        self.assertIn(first["evidence"], detail)
        self.assertIn(first["advice"], detail)
        self.browser.press("Enter")
        self.assertEqual(self.browser.texts(".detail"), [])

    def test_the_map_shows_faults_and_logs_and_leads_to_a_nodes_steps(self):
        self.browser.open(self.capture)
        self.assertEqual(len(self.browser.texts("svg .logged")), 10)
        self.assertTrue(self.browser.texts("svg .error"))
        node = self.browser.texts("svg [role=button] text title")[0]
        self.browser.press("Enter", on="svg [role=button]")
        suspects = self.browser.texts("#steps tbody td:nth-child(5)")
        self.assertEqual(
            suspects.count(node), sum(row["suspect_nodes"] == node for row in self.rows)
        )
        self.assertEqual([text for text in suspects if text != node and "[" not in text], [])

    def test_steps_are_searched_and_sorted(self):
        self.browser.open(self.capture)
        self.browser.press("/")
        self.browser.type("ENERGY_sensor error")
        self.assert_lists(lambda row: (row["cause"], row["severity"]) == ("energy_sensor", "error"))
        for descending in (False, True):
            self.browser.press("Enter", on="#steps th button")
            ids = [int(name.split(".")[0]) for name in self.browser.texts(JOBS)]
            self.assertEqual(ids, sorted(ids, reverse=descending))

    def test_it_follows_the_colour_scheme_and_fits_a_phone(self):
        looks = set()
        for scheme in ("light", "dark"):
            self.browser.open(self.capture, scheme, width=400)
            looks.add(self.browser.evaluate("getComputedStyle(document.body).backgroundColor"))
            self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)
        self.assertEqual(len(looks), 2)

    def test_print_has_every_step(self):
        self.browser.open(self.capture)
        self.browser.evaluate(
            f"onbeforeprint = () => (printed = document.querySelectorAll('{JOBS}').length)"
        )
        self.assertTrue(self.browser.capture("Page.printToPDF").startswith(b"%PDF"))
        self.assertEqual(self.browser.evaluate("printed"), len(self.rows))

    def test_an_empty_window_does_not_look_all_clear(self):
        self.assert_status(Site().audit("-o", page := self.tmp / "page.html", logs=False), 3)
        self.browser.open(page)
        self.assertIn("incomplete", self.browser.texts("#failures")[0])

    def test_fifty_thousand_findings_make_a_small_document(self):
        lines = ["JobID|State|NodeList|Start|End"]
        for job in range(1, 50_001):
            start = f"2023-11-14T{job % 23:02}:00:00"
            ran = f"COMPLETED|n{job % 2000}|{start}|{start[:14]}"
            lines += [f"{job}|{ran}10:00", f"{job}.0|{ran}30:00"]
        page = self.tmp / "page.html"
        self.assert_status(run_audit("--sacct", "-", "-o", page, feed="\n".join(lines) + "\n"), 1)
        self.browser.open(page)
        self.assertEqual(self.shown(), "1\u201350 of 50,000")
        self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 5000)
        self.browser.press("Enter", on="#next")
        self.assertEqual(self.shown(), "51\u2013100 of 50,000")
        self.browser.press("/")
        self.browser.type("49999.0")
        self.assertEqual(self.browser.texts(JOBS), ["49999.0"])
