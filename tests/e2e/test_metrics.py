"""/metrics, remote write and the files in deploy/, against the real Prometheus and VictoriaMetrics."""

import json
import re
import time
from types import SimpleNamespace

import pytest

from harness.faults import FaultyFabric
from harness.monitoring import FAT_TREE, JAM, ODD_NAME, Listener, Prometheus, VictoriaMetrics, scrape
from harness.paths import FIXTURES, ROOT
from harness.processes import eventually, run
from harness.server import Server

RULES = ROOT / "deploy" / "prometheus" / "weft.rules.yml"
EXPORTER = "/metrics/infiniband_exporter"
HDR = 25e9
EXPORTER_COUNTERS = """transmit_data_bytes receive_data_bytes transmit_packets receive_packets unicast_transmit_packets
    unicast_receive_packets multicast_transmit_packets multicast_receive_packets symbol_error link_error_recovery
    link_downed receive_errors receive_remote_physical_errors receive_switch_relay_errors transmit_discards
    transmit_constraint_errors receive_constraint_errors local_link_integrity_errors excessive_buffer_overrun_errors
    vl15_dropped transmit_wait qp1_dropped""".split()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """VictoriaMetrics is left for its test to start."""
    directory = tmp_path_factory.mktemp("metrics")
    store = VictoriaMetrics(directory)
    with (Server(directory, "--remote-write", store.url + "/api/v1/write", "--remote-write-interval", "1s",
                 "--remote-write-names", "both", "--remote-write-labels", "site=here") as server,
          Prometheus(directory, server, [RULES]) as prometheus,
          FaultyFabric(server, directory, FAT_TREE, scenario=JAM) as fabric):
        fabric.inject("errors", node="n002", rate=50)
        eventually(lambda: scrape(server).find("weft_congestion_culprit_share_ratio"), timeout=60)
        yield SimpleNamespace(server=server, prometheus=prometheus, fabric=fabric, store=store)


def port_of(series, host, info="weft_port_info", label="node"):
    found = next(labels for labels, _ in series.find(info) if labels[label].startswith(host))
    return {"guid": found["guid"], "port": found["port"]}


def test_promtool_accepts_both_pages(site, tmp_path):
    for path in ("/metrics", EXPORTER):
        (tmp_path / "page").write_bytes(site.server.request(path)[1])
        run("sh", "-c", "promtool check metrics < page", cwd=tmp_path)


def test_jobs_and_congestion_are_as_in_the_scenario(site):
    def check():
        series = scrape(site.server)
        assert series.one("weft_job_info", job_id=1, user="ada", name=ODD_NAME) == 1
        assert [series.one("weft_job_hosts", job_id=job) for job in (1, 2, 3)] == [5, 2, 3]
        assert series.one("weft_job_slowdown_ratio", job_id=2) > 0.2
        assert series.one("weft_job_slowdown_ratio", job_id=3) == 0
        lost = series.one("weft_job_lost_seconds_total", job_id=2, cause="other_job")
        assert series.one("weft_job_inflicted_seconds_total", job_id=1) == pytest.approx(lost, rel=0.3) and lost > 0
        assert series.one("weft_job_xmit_bytes_total", job_id=2, basis="measured") == 0
        assert not series.find("weft_job_mpi_ratio", job_id=2) and series.find("weft_job_mpi_ratio", job_id=1)
        assert series.one("weft_congestion_trees", kind="incast") == 1
        assert series.find("weft_congestion_root_victim_jobs", kind="incast")[0][0]["peer_node"].startswith("n001")
        assert max(share for _, share in series.find("weft_congestion_culprit_share_ratio", job_id=1)) > 0.9
        return True
    eventually(check)


def test_the_detail_bounds_the_series(site):
    def per_port(query):
        series = scrape(site.server, "/metrics?" + query)
        return sum(name.startswith("weft_port_") for name, _ in series) / (2 * series.one("weft_fabric_links"))
    eventually(lambda: [per_port(f"detail={level}") for level in ("summary", "traffic", "full")] == [0, 7, 26])
    assert len(scrape(site.server, "/metrics?ports=adapters&fabric=lab").find("weft_port_info")) == 16

    largest = scrape(site.server, "/metrics?jobs=1")
    assert [labels["job_id"] for labels, _ in largest.find("weft_job_info")] == ["1"]
    assert largest.one("weft_jobs_omitted") == 2
    assert b"job_id" not in site.server.request("/metrics?jobs=0")[1]
    for query, status, cause in [("detail=most", 400, b"summary, traffic, full"), ("jobs=-1", 400, b"whole number"),
                                 ("fabric=none", 404, b"no fabric")]:
        answered, body, _ = site.server.request("/metrics?" + query)
        assert answered == status and cause in body


def test_prometheus_reads_the_rates_back(site):
    def rate(expression):
        return [value for _, value in site.prometheus.query(expression)]
    eventually(lambda: rate('sum(rate(weft_job_xmit_bytes_total{job_id="3"}[4s]))')
               == [pytest.approx(3 * 0.5 * HDR, rel=0.15)], timeout=60)
    eventually(lambda: rate("rate(infiniband_switch_port_transmit_data_bytes_total[4s]) * on (guid, port) "
                            'group_left (uplink) infiniband_switch_uplink_info{uplink=~"n014.*"}')
               == [pytest.approx(0.5 * HDR, rel=0.1)])


def test_every_query_of_the_dashboard_finds_data(site):
    dashboard = json.loads((ROOT / "deploy" / "grafana" / "weft.json").read_text())
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", dashboard["templating"]["list"][1]["query"]).groups()
    eventually(lambda: [labels[label] for labels, _ in site.prometheus.query(metric)] == ["lab"], timeout=60)
    targets = [target for panel in dashboard["panels"] for target in panel.get("targets", [])]
    assert len(targets) >= 20
    for target in targets:
        expression = target["expr"].replace("$fabric", "lab").replace("$__rate_interval", "10s")
        labels, _ = eventually(lambda: site.prometheus.query(expression))[0]
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= set(labels), target


def test_the_rules_pass_their_tests_and_fit_the_real_series(site):
    run("promtool", "test", "rules", "weft.rules.test.yml", cwd=RULES.parent)
    groups = json.loads(site.prometheus.fetch("/api/v1/rules"))["data"]["groups"]
    expressions = " ".join(rule["query"] for group in groups for rule in group["rules"])
    eventually(lambda: set(re.findall(r"(?<![:\w])weft_\w+", expressions)) <= scrape(site.server).names())
    eventually(lambda: site.prometheus.query('ALERTS{alertname="FabricLinkErrors",node=~"n002.*"}'), timeout=60)
    eventually(lambda: [labels["user"] for labels, _ in site.prometheus.query(
        'ALERTS{alertname="JobSlowedByNetwork"}')] == ["bob"], timeout=60)


def test_the_exporters_page_has_its_names_and_the_devices_values(site):
    series = scrape(site.server, EXPORTER)
    expected = {f"infiniband_exporter_{name}": {"collector"}
                for name in ("collector_duration_seconds", "collect_errors", "collect_timeouts")}
    for kind, rate, of_rate in [("switch", "port_", {"guid", "port"}), ("hca", "", {"guid"})]:
        own = {f"port_{name}_total": {"guid", "port"} for name in EXPORTER_COUNTERS}
        own |= {f"collect_{name}": {"guid", "collector"} for name in ("duration_seconds", "error", "timeout")}
        own |= {f"{rate}{raw}rate_bytes_per_second": of_rate for raw in ("", "raw_")}
        own["info"] = {"guid", "lid", kind}
        own["uplink_info"] = {"guid", "port", kind, "uplink", "uplink_guid", "uplink_type", "uplink_port", "uplink_lid"}
        expected |= {f"infiniband_{kind}_{name}": labels for name, labels in own.items()}
    assert {name: set(dict(labels)) for name, labels in series} == expected

    idle = port_of(series, "n003", "infiniband_hca_uplink_info", "hca")
    assert series.one("infiniband_hca_rate_bytes_per_second", guid=idle["guid"]) == HDR
    for number, ours, theirs in [(5, "xmit_bytes", "transmit_data_bytes"), (6, "rcv_errors", "receive_errors"),
                                 (7, "xmit_discards", "transmit_discards"), (8, "qp1_dropped", "qp1_dropped")]:
        site.fabric.inject("counter-set", node="n003", counter=ours, value=number)
        eventually(lambda: scrape(site.server, EXPORTER).one(f"infiniband_hca_port_{theirs}_total", **idle)
                   == number * (4 if ours == "xmit_bytes" else 1))


def test_the_exporters_links_are_those_of_ibnetdiscover(server, tmp_path):
    """Two fabrics have the same devices here, and some adapters have two ports."""
    topology = ("--topology", FIXTURES / "mixed.topo")
    with FaultyFabric(server, tmp_path, topology) as fabric, FaultyFabric(server, tmp_path, topology, name="twin"):
        eventually(lambda: len(scrape(server).find("weft_sweep_ports")) == 2)
        listed = re.findall(r"^(?:SW|CA) +\d+ +(\d+) (0x\w+) .* - (\w+) +(\d+) +(\d+) (0x\w+)",
                            fabric.run("ibnetdiscover", "--ports").stdout, re.MULTILINE)
        series = scrape(server, EXPORTER)
    links = [tuple(labels[name] for name in ("port", "guid", "uplink_type", "uplink_lid", "uplink_port", "uplink_guid"))
             for kind in ("switch", "hca") for labels, _ in series.find(f"infiniband_{kind}_uplink_info")]
    assert sorted(links) == sorted(listed) and listed


def test_remote_write_catches_up_when_the_store_appears(site):
    def outlet(name):
        return scrape(site.server, "/metrics?detail=summary").one(f"weft_outlet_{name}", outlet="remote_write")
    eventually(lambda: outlet("failures_total") >= 2 and outlet("waiting") > 5000)
    assert outlet("up") == 0
    port = port_of(scrape(site.server), "n014")
    appeared = time.time()

    def check():
        found = site.store.samples('weft_port_xmit_bytes_total{{guid="{guid}",port="{port}"}}'.format(**port))
        assert len(found) == 1
        labels, values = found[0]
        first, last = min(values), max(values)
        assert first / 1000 < appeared < last / 1000 - 2
        assert (labels["job"], labels["site"], labels["fabric"]) == ("weft", "here", "lab")
        assert (values[last] - values[first]) / (last - first) * 1000 == pytest.approx(0.5 * HDR, rel=0.15)
        return True
    with site.store:
        eventually(check, timeout=90, pause=0.5)
        assert site.store.samples('weft_job_info{job_id="1"}')[0][0]["name"] == ODD_NAME
        assert {HDR} == {rate for _, values in site.store.samples("infiniband_hca_rate_bytes_per_second")
                         for rate in values.values()}
        assert outlet("dropped_total") == 0


@pytest.mark.long
def test_remote_write_marks_what_has_gone_as_stale(tmp_path):
    """Prometheus also refuses labels or samples that are out of order, which VictoriaMetrics forgives."""
    with (Prometheus(tmp_path) as store,
          Server(tmp_path, "--remote-write", store.url + "/api/v1/write", "--remote-write-interval", "1s") as server,
          FaultyFabric(server, tmp_path) as fabric):
        link = 'weft_port_info{node=~"n2.*"}'
        eventually(lambda: store.query(link))
        fabric.inject("link-down", node="n2")
        eventually(lambda: not store.query(link))
        assert store.query('weft_port_info{node=~"n1.*"}')
        assert scrape(server).one("weft_outlet_failures_total") == 0


@pytest.mark.long
def test_remote_write_backs_off_and_keeps_within_its_buffer(tmp_path):
    (tmp_path / "token").write_text("sesame\r\n")
    with Listener() as store:
        store.status = 503
        with Server(tmp_path, "--remote-write", store.url, "--remote-write-interval", "1s",
                    "--remote-write-buffer", "1kB", "--remote-write-token-file", tmp_path / "token",
                    "--remote-write-headers", "X-Scope-OrgID=hpc") as server:
            eventually(lambda: len(store.posts) >= 4 and scrape(server).one("weft_outlet_dropped_total") > 0)
            tries = store.posts[:4]
            assert len({post["body"] for post in tries}) == 1
            assert tries[3]["at"] - tries[2]["at"] >= 0.75
            assert tries[0]["headers"]["Authorization"] == "Bearer sesame"
            assert tries[0]["headers"]["X-Scope-OrgID"] == "hpc"

            store.status = 400
            eventually(lambda: sum(post["status"] == 400 for post in store.posts) >= 2)
            refused = [post["body"] for post in store.posts if post["status"] == 400]
            assert len(set(refused)) == len(refused)
            assert "remote_write_buffer is full" in server.background.output()
            assert "sesame" not in server.background.output()
