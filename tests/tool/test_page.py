# SPDX-License-Identifier: GPL-2.0
"""`report --html`, as headless Chromium shows it."""

import re
from pathlib import Path

import pytest
from bench import REAL_FABRICS, Topology, fat_tree, star
from bench.designs import with_rails
from browser import Browser
from cabled import Cabled
from recorded import DAY, HOUR, MINUTE, Recorded
from replay import Replay
from sanitized import SMALL, as_json, dump, ibfabric
from selenium.webdriver import Keys

FULL = 100 * 10**9 // 32        # words a second on 4X EDR


@pytest.fixture(scope="module")
def chromium():
    started = Browser()
    yield started
    started.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert not chromium.complaints()


@pytest.fixture
def show(browser, tmp_path):
    def write_and_open(source, *options, **how):
        page = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        if isinstance(source, Path):
            page.write_text(ibfabric("report", "--html", "--from", source, *options).stdout)
        else:
            source.run("report", "--html", "-o", str(page), *options)
        browser.open(page, **how)
        assert not browser.each("#unready")
        return page
    return write_and_open


def tree():
    """host0 and host1 are on leaf0, host2 and host3 on leaf1, and so on."""
    return fat_tree(leaves=4, width="4X", speed="EDR")


def sick():
    fabric = Recorded(tree())
    fabric.record()
    fabric.kill("host0")
    fabric.set_width("host2", "1X")
    fabric.pull("leaf3:4")
    fabric.gain("host3", SYMBOL_ERROR=9000)
    fabric.port("host4")["PMA_STATUS"] = "PMA_TIMEOUT"
    fabric.port("host5")["GAINS"] = {"XMIT_DATA": 9 * FULL}
    fabric.gain("host5", XMIT_DATA=100 * FULL)
    fabric.record()
    return fabric


def verdict(browser):
    for _ in browser.each("#findings button"):
        browser.js("document.querySelector('#findings button').click()")
    return (browser.text("#verdict strong").lower(), browser.text("#summary"), browser.each(
        ".finding", "[e.querySelector('h3').textContent, "
        "[...e.querySelectorAll('li')].map(item => item.textContent)]"))


def as_checked(check):
    return check["status"], check["summary"], [
        [f"{f['severity']}: {f['text']} {f['kind']}", [item["text"] for item in f["items"]]]
        for f in check["findings"]]


def tiles(browser):
    """The sign of each, then those of its hosts' links, or their classes of load."""
    return dict(browser.each(".tile", """[e.firstChild.textContent,
        [e.querySelector('.badge')?.textContent ?? '', ...[...e.querySelectorAll('.cell')].map(
            cell => cell.textContent || cell.classList[1])]]"""))


def rows(browser, table):
    return browser.each(f"{table} tbody tr", "[...e.cells].map(cell => cell.textContent)")


def test_the_verdict_is_that_of_check_whatever_the_period(browser, show, tmp_path):
    fabric = sick()
    plan = str(dump(tree(), tmp_path / "good.topo"))
    fabric.kill("spine0")
    fabric.run("mute", "host2", "--for", "1h")
    fabric.record(after=5 * MINUTE)
    check = fabric.ask("check", status=2)
    assert {"switch_lost", "errors", "muted"} < {f["kind"] for f in check["findings"]}
    show(fabric, "--since", "1m")
    assert verdict(browser) == as_checked(check)
    assert tiles(browser)["leaf1"][1:] == ["–", "!"]
    options = "--ignore", "errors", "--expect", plan, "--design"
    show(fabric, *options)
    assert verdict(browser) == as_checked(fabric.ask("check", *options, status=2))


def test_the_map_has_tiers_and_tells_faults_by_signs_and_load_by_height(browser, show):
    show(sick())
    assert browser.each(".band", "[...e.querySelectorAll('.label')].map(l => l.textContent)") == [
        ["spine0", "spine1"], ["leaf0", "leaf1", "leaf2", "leaf3"]]
    assert tiles(browser) == {
        "spine0": [""], "spine1": ["×"], "leaf0": ["×", "×", "load0"], "leaf1": ["!", "!", "!"],
        "leaf2": ["?", "?", "load4"], "leaf3": ["×", "load0", "load0"]}
    assert len(browser.each(".wires path")) == 8 and len(browser.each(".wires .fault")) == 1
    heights = browser.each("#maps .legend [class*=load]",
                           "parseFloat(getComputedStyle(e).borderBottomWidth)")
    assert len(heights) == 5 and heights == sorted(set(heights))
    assert rows(browser, ".leaders")[-1] == ["host5 mlx5_0:1 → leaf2:2", "90%"]


@pytest.mark.parametrize("how, status", [
    ({"STATUS": "STATUS_OFFLINE"}, "unknown"), ({"STATUS": "STATUS_STARTING"}, "unknown"),
    ({"SWEEP_TIME_MS": 1000, "SWEEP_INTERVAL_MS": 1000}, "warning")])
def test_a_fabric_that_is_not_watched_does_not_look_healthy(browser, show, how, status):
    fabric = Replay(tree())
    fabric.fabric.update(how)
    show(fabric)
    assert verdict(browser)[0] == status
    assert {sign for signs in tiles(browser).values() for sign in signs} == {"?"}


def test_ignoring_a_finding_does_not_hide_what_was_not_seen(browser, show):
    fabric = Replay(tree())
    fabric.port("leaf0:5")["STATE"] = "PORT_UNKNOWN"
    fabric.port("host2")["PMA_STATUS"] = "PMA_LIMITED"
    fabric.link("host4", GAINS_SPAN_US=None)
    show(fabric, "--ignore", "ports_unread,counters_limited")
    assert verdict(browser)[0] == "ok"
    assert [tiles(browser)[f"leaf{i}"] for i in range(3)] == [
        ["?", "load0", "load0", "?"], ["?", "?", "load0"], ["", "unread", "load0"]]


def test_a_search_shows_links_with_their_panel_labels(browser, show, tmp_path):
    topology = with_rails(fat_tree(2, 1, 12, radix=64, width="4X", speed="NDR"), 2)
    for name in "leaf0", "leaf1":
        topology[name].device_id = 0xd2f2
        topology[name].description = f"MF0;{name}:MQM9700/U1".encode()
    show(dump(topology, tmp_path / "dump"))
    assert "errors and load are not known" in browser.text("#verdict")
    assert tiles(browser)["leaf0"] == ["", *12 * ["unread"]]
    browser.search("HOST1", "host1")
    assert [row[1:4] for row in rows(browser, ".links")] == [
        ["mlx5_0:1", "leaf0:2 panel 1/2", "4X NDR"], ["mlx5_1:1", "leaf1:2 panel 1/2", "4X NDR"]]
    browser.search(f"{topology['leaf1'].guid:#x}", "leaf1")
    assert [row[1:3] for row in rows(browser, ".links")[-2:]] == [
        ["12 panel 6/2", "host11 mlx5_1:1"], ["13 panel 7/1", "spine0:2"]]
    browser.choose_link()
    assert "nothing is plotted" in browser.text("#panel")
    browser.press("/", "nowhere")
    assert browser.text("#matches") == "No host or switch matches."


def test_a_host_shows_its_dead_adapter_though_another_has_its_name(browser, show):
    fabric = Recorded(with_rails(fat_tree(2, 1, 2), 2))
    fabric.kill("host1 mlx5_0")
    fabric.nodes["host1 mlx5_1"]["DESC"] = b"host1 mlx5_0"
    show(fabric)
    browser.search("host1")
    assert sorted((row[2], row[0]) for row in rows(browser, ".links")) == [
        ("leaf0:2", "×"), ("leaf1:2", "")]


def test_a_link_has_its_cable_as_last_read(browser, show):
    fabric = Cabled(fat_tree(width="4X", speed="NDR"))
    fabric.record()
    fabric.run("cables")
    show(fabric)
    browser.search("host1")
    browser.choose_link()
    ends = fabric.topology.port("host1").peer, fabric.topology.port("host1")
    serials = [fabric.plant[end].module.serial.decode() for end in ends]
    assert ["Serial", *serials] in rows(browser, ".ends")


def readings(browser):
    """Load, congestion and errors, each of the switch's end and then of the host's."""
    return browser.each(".side b")


def test_plots_have_each_step_and_what_was_not_recorded_is_not_known(browser, show):
    fabric = Recorded(tree())
    fabric.record(after=59_000)
    port = fabric.topology.port("host1")
    for share, wait, errors in (20, 0, 0), (90, 2**21, 7), (50, 0, 0):
        fabric.rates[port] = {"XMIT_DATA": FULL * share // 100, "XMIT_WAIT": wait}
        fabric.gain(port, SYMBOL_ERROR=errors)
        fabric.record(after=MINUTE)
    fabric.pull(port)
    fabric.record(after=MINUTE)
    show(fabric)
    browser.js("document.querySelectorAll('.choice input')[1].click()")
    assert browser.each(".tile .bar", "e.classList[1]")[2:4] == ["load4", "load0"]
    browser.search("host1")
    browser.choose_link()
    assert readings(browser) == ["none", "up to 90%", "none", "up to about 2.1M", "none", "up to 7"]
    browser.js("document.querySelector('.plots').focus()")
    steps = []
    for _ in range(4):
        browser.press(Keys.RIGHT)
        steps.append(readings(browser)[1::2])
    assert steps == [["20%, peak 20%", "0", "0"], ["90%, peak 90%", "about 2.1M", "7"],
                     ["50%, peak 50%", "0", "0"], 3 * ["not known"]]
    assert browser.text(".when") == "2026-05-29 00:04:00 to 00:05:00"
    # In parts of the plot's width and height: three of four minutes, and 90% of the lower half.
    ground, area, unknown, down = (
        browser.each(f".plot.load {shape}", "['x', 'y', 'width', 'height'].map("
                     "key => e.getBBox()[key])")[-1]
        for shape in (".ground", ".area", "path.unknown", "rect.down"))
    assert [area[2] / ground[2], area[3] / ground[3]] == pytest.approx([0.75, 0.45], abs=0.01)
    assert unknown[::2] == down[::2] == pytest.approx([area[0] + area[2], ground[2] / 4], abs=0.1)
    assert "before the oldest record" in browser.text("#past")


def test_a_long_period_has_longer_steps_and_keeps_its_peaks(browser, show):
    fabric = Recorded(star(width="4X", speed="EDR"))
    fabric.record()
    for share, ms in (10, 10 * DAY), (100, MINUTE), (10, 14 * DAY - MINUTE):
        fabric.rates[fabric.topology.port("host1")] = {"XMIT_DATA": FULL * share // 100}
        fabric.record(after=ms)
    page = show(fabric, "--since", "1y")
    browser.search("host1")
    browser.choose_link()
    assert "steps of 2 h" in browser.text(".plots") and readings(browser)[1] == "up to 100%"
    assert {len(steps) for steps in re.findall('"steps":"(.*?)"', page.read_text())} == {1536}


def test_a_past_that_cannot_be_read_is_not_a_quiet_one(browser, show):
    fabric = sick()
    fabric.sql("DROP TABLE traffic")
    show(fabric)
    assert "Not known" in browser.text("#past")
    assert "without the history" in fabric.run("report", "--html", "--since", "1h", status=1).stderr


def test_a_flood_of_episodes_is_cut_and_the_page_says_so(browser, show):
    fabric = Recorded(star())
    fabric.record()
    for _ in range(600):
        fabric.wait(HOUR // 100)
        fabric.flap("host1")
    show(fabric)
    assert "Show 497 more" in browser.text("#past") and "100 more are not" in browser.text("#past")


NAMES = ["</script><script>window.hacked=1</script>", "<!--<script> </SCRIPT >",
         "<img src=x onerror=window.hacked=1>", "\"' onfocus=window.hacked=1 &amp; \\u003c\\",
         "__proto__ constructor", "%zz#/ ünï 節点 😀"]


def test_names_from_the_fabric_stay_text(browser, show):
    topology = Topology()
    for i, name in enumerate(NAMES):
        switch, host = topology.switch(f"s{i}", 4), topology.ca(f"h{i}")
        switch.description, host.description = name.encode(), f"{name} mlx5_0".encode()
        topology.link(switch, host)
    fabric = Recorded(topology)
    fabric.record()
    for i in range(len(NAMES)):
        fabric.pull(f"h{i}")
    fabric.run("mute", f"{topology['h0'].guid:#x}", "--for", "1h", "--reason", NAMES[2])
    fabric.record()
    show(fabric)
    assert verdict(browser) == as_checked(fabric.ask("check", status=1))
    assert {NAMES[4], "</script…cked=1</script>"} < set(tiles(browser))
    for address, title in browser.js("[...addressed].map(([to, what]) => [to, what.name || '↔'])"):
        browser.driver.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), { once: true });"
            "location.hash = arguments[0]", address)
        assert title in browser.text("#panel h2")
    browser.search("onerror", "<img")
    assert browser.js("[window.hacked, document.images.length]") == [None, 0]


def test_the_keyboard_reaches_the_map_a_link_and_the_way_back(browser, show):
    def focused():
        return browser.js("document.activeElement.getAttribute('aria-label')")

    show(Replay(tree()))
    browser.press(Keys.TAB, Keys.TAB)
    assert focused() == "spine0"
    browser.press(Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.ENTER)
    browser.wait_title("leaf2")
    browser.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    browser.wait_title("leaf2:1 ↔ host4")
    browser.driver.back()
    browser.wait_title("leaf2")
    browser.press(Keys.ESCAPE)
    browser.wait_title("Details")
    assert focused() == "leaf2"
    browser.press("/", "leaf", Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.UP, Keys.UP, Keys.ENTER)
    browser.wait_title("leaf1")


def luminance(colour):
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
              for part in (int(number) / 255 for number in re.findall(r"\d+", colour))]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_all_text_has_the_contrast_of_wcag_aa_in_light_and_dark_and_fits_a_phone(browser, show):
    fabric = sick()
    for dark in False, True:
        show(fabric, dark=dark, size=(380, 700))
        browser.search("leaf1")
        colours = browser.each("#page *", """{
            let back = e;
            while (getComputedStyle(back).backgroundColor === 'rgba(0, 0, 0, 0)')
                back = back.parentElement;
            return [...e.childNodes].some(child => child.data?.trim()) &&
                [getComputedStyle(e).color, getComputedStyle(back).backgroundColor] }""")
        for pair in {tuple(pair) for pair in colours if pair}:
            low, high = sorted(map(luminance, pair))
            assert (high + 0.05) / (low + 0.05) >= 4.5, pair
        ground = browser.js("getComputedStyle(document.body).backgroundColor")
        assert (luminance(ground) < 0.5) == dark
        assert browser.js("document.documentElement.scrollWidth") <= 380


def test_a_snapshot_gives_the_same_verdict_and_tells_its_age(browser, show, tmp_path):
    fabric = sick()
    fabric.run("snapshot", "-o", str(tmp_path / "now.json"))
    show(fabric, now_ms=fabric.now)
    live = verdict(browser), tiles(browser)
    assert not browser.each(".age")
    show(fabric, "--from", str(tmp_path / "now.json"), now_ms=fabric.now + 3 * HOUR)
    assert (verdict(browser), tiles(browser)) == live
    assert browser.text(".age") == "This was 3 h ago"
    assert "the snapshot now.json" in browser.text("#origin") and "outage" in browser.text("#past")
    assert "outage" in fabric.run("report", "--since", "1h", "--from", tmp_path / "now.json").stdout


def test_a_file_that_is_cut_short_says_so(browser, show):
    page = show(Replay(tree()))
    text = page.read_text()
    for end in text.index('"links":'), text.rindex("<script>"):
        page.write_text(text[:end])
        browser.open(page)
        assert re.fullmatch("This page has not been drawn.*cut short.", browser.text("body"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dgx-ndr", "avakas-qdr", "sx6036-fdr10", "lab-self-links",
                                  "two-hosts", "voltaire-lmc"])
def test_every_switch_and_link_of_a_real_fabric_is_there(browser, show, real_fabric, name):
    topology, file = real_fabric(f"{name}.topo"), REAL_FABRICS / f"{name}.topo"
    show(file)
    status = ["ok", "warning"].index(verdict(browser)[0])
    assert verdict(browser) == as_checked(as_json("check", "--from", file, status=status))
    switches = [node for node in topology if node.is_switch]
    assert len(tiles(browser)) == len(switches or list(topology))
    for node in switches[::5]:
        browser.search(f"{node.guid:#x}", node.description.decode())
        assert [int(row[1].split()[0]) for row in rows(browser, ".links") if row[2] != "?"] == [
            port.number for port in node.cabled()]


def test_a_failed_run_leaves_the_old_page(tmp_path):
    page = tmp_path / "page.html"
    ibfabric("report", "--html", "--from", "-", "-o", page, stdin=SMALL)
    old = page.read_text()
    assert old.endswith("</html>\n") and not re.search("<(script src|link)", old)
    Replay(star()).run("report", "--html", "--since", "1h", "-o", str(page), status=1)
    assert page.read_text() == old and list(tmp_path.iterdir()) == [page]


@pytest.mark.parametrize("arguments, message", [
    ("--since 1h -o x", "go with --html"), ("--html gpu1", "takes no NODES"),
    ("--html --json", "takes no NODES, --all or --json"), ("--html --until 1h", "needs --since"),
    ("--since 1h --from -", "takes it only with --html"),
    ("--html --since 1h --from -", "a dump has no history")])
def test_wrong_usage_is_explained(arguments, message):
    assert message in ibfabric("report", *arguments.split(), stdin=SMALL, status=2).stderr
