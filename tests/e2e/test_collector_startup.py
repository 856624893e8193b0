"""What weft-collector says when it cannot start. The hosts are file trees that the real libibumad
reads, mounted over /sys/class and /dev in a private namespace."""

import pytest

from harness.paths import BIN
from harness.processes import complaint, run

COLLECTOR = BIN / "weft-collector"
STATES = {"down": "1: DOWN", "init": "2: INIT", "active": "4: ACTIVE"}
UNSHARE = ("unshare", "--map-root-user", "--mount")
# Without its capabilities, the namespace's root is held to file modes like anybody else.
ENTER = """mount --bind "$0/class" /sys/class && mount --bind /dev/null "$0/dev/null" &&
    mount --rbind "$0/dev" /dev && exec setpriv --bounding-set=-all --inh-caps=-all "$@" """


class Host:
    def __init__(self, root):
        self.root = root
        self.devices = 0
        self.write("dev", null="")
        self.write("class/infiniband_mad", abi_version=5)

    def write(self, folder, **files):
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (self.root / folder / name).write_text(f"{text}\n")

    def add(self, adapter, port=1, state="active", link_layer="InfiniBand", mode=0o000, smps=True,
            guid="0002:c903:0000:0001"):
        folder = f"class/infiniband/{adapter}"
        self.write(folder, node_type="1: CA", node_guid=guid, sys_image_guid=guid)
        self.write(f"{folder}/ports/{port}", lid="0x1", lid_mask_count=0, sm_lid="0x1", sm_sl=0,
                   state=STATES[state], phys_state="5: LinkUp", rate="100 Gb/sec (4X EDR)",
                   cap_mask="0x2651e848" if smps else "0x2651ec48", link_layer=link_layer)
        self.write(f"{folder}/ports/{port}/gids", **{"0": f"fe80:0000:0000:0000:{guid}"})
        self.write(f"{folder}/ports/{port}/pkeys", **{"0": "0xffff"})
        device = f"umad{self.devices}"
        self.devices += 1
        self.write(f"class/infiniband_mad/{device}", ibdev=adapter, port=port)
        if mode is not None:
            self.write("dev/infiniband", **{device: ""})
            (self.root / "dev/infiniband" / device).chmod(mode)

    def command(self, *words):
        return (*UNSHARE, "sh", "-c", ENTER, self.root, *words)

    def complaint(self, *arguments):
        return complaint(*self.command(COLLECTOR, "--once", *arguments))


@pytest.fixture
def host(tmp_path):
    made = Host(tmp_path)
    trial = run(*made.command("true"), status=None)
    if trial.returncode != 0:
        pytest.skip(f"a private mount namespace is not allowed here: {trial.stderr.strip()}")
    return made


def test_no_adapter(host):
    assert "no InfiniBand adapter; run on a host that has one" in host.complaint()


@pytest.mark.parametrize("port, expected", [
    ({"link_layer": "Ethernet"}, "mlx5_0 port 1 is Ethernet, not InfiniBand; choose"),
    ({"state": "down"}, "mlx5_0 port 1 is down; check its cable"),
    ({"state": "init"}, "is not active; start a subnet manager"),
    ({"mode": 0o400}, "no permission to open the MAD device of mlx5_0 port 1; run as root, or"),
    ({"mode": None}, "No such file or directory; check /dev/infiniband"),
    ({"mode": 0o600}, "mlx5_0 port 1 does not carry SMPs; choose"),
])
def test_a_port_that_cannot_be_used(host, port, expected):
    host.add("mlx5_0", **port)
    assert expected in host.complaint()


def test_the_kernel_module_is_not_loaded(host):
    host.add("mlx5_0")
    (host.root / "class/infiniband_mad").rename(host.root / "class/other")
    assert "has no MAD device; load the kernel module" in host.complaint()


def test_choosing_among_ethernet_and_infiniband_ports(host):
    host.add("mlx5_0", link_layer="Ethernet")
    host.add("mlx5_1", state="down")
    host.add("mlx5_2", port=1, link_layer="Ethernet")
    host.add("mlx5_2", port=2)
    host.add("mlx5_3")

    # No device may be opened, so the complaint shows which one was chosen.
    assert "MAD device of mlx5_2 port 2;" in host.complaint()
    assert "MAD device of mlx5_3 port 1;" in host.complaint("--ca", "mlx5_3")
    assert "MAD device of mlx5_3 port 1;" in host.complaint("--port", 1)
    assert "mlx5_2 port 1 is Ethernet" in host.complaint("--ca", "mlx5_2", "--port", 1)
    assert "mlx5_1 port 1 is down" in host.complaint("--ca", "mlx5_1")
    assert "mlx5_2 has no port 3; give --port one of: 1, 2" in host.complaint("--ca", "mlx5_2", "--port", 3)
    assert ("no adapter named 'ib0'; give --ca one of: mlx5_0, mlx5_1, mlx5_2, mlx5_3"
            in host.complaint("--ca", "ib0"))


def test_an_xdr_adapter_has_a_device_for_smps_and_one_for_the_rest(host):
    host.add("mlx5_0", smps=False)
    host.add("smi0", guid="0002:c903:0000:0002")
    host.add("smi1")
    assert "MAD device of smi1 port 1;" in host.complaint()
    (host.root / "dev/infiniband/umad2").chmod(0o600)
    for name in ("mlx5_0", "smi1"):
        assert "MAD device of mlx5_0 port 1;" in host.complaint("--ca", name)


@pytest.mark.parametrize("option, text, expected", [
    ("--m-key-file", None, "No such file or directory; check the name"),
    ("--m-key-file", "", "is empty; write the M_Key"),
    ("--m-key-file", "0x5ec2e7\n0x5ec2e7\n", "line 2 of"),
    ("--m-key-file", "0x5ec2e7g", "line 1 of"),
    ("--guid2mkey", "0x1 0x5ec2e7\n\n0x5ec2e7\n", "line 3 of"),
    ("--guid2mkey", "".join(f"{n:#x} {n:#x}\n" for n in range(1, 99)), "put OpenSM's file `neighbors`"),
], ids=["missing", "empty", "two keys", "no number", "no key", "no neighbors"])
def test_a_bad_key_file(tmp_path, option, text, expected):
    if text is not None:
        (tmp_path / "keys").write_text(text)
    line = complaint(COLLECTOR, "--once", option, tmp_path / "keys")
    assert expected in line and "5ec2e7" not in line


@pytest.mark.parametrize("arguments, expected", [
    (["--intervall", "1s"], "unknown option --intervall"),
    (["--interval", "50ms"], "below the minimum of 100ms"),
    (["--interval", "soon"], "'soon' is not a duration"),
    (["--fabric", "a/b"], "--fabric: a name has 1 to 64 letters"),
    (["--max-smps", "0"], "--max-smps"),
    (["--service-level", "16"], "--service-level"),
    (["--once", "--reset-saturated"], "excludes"),
    (["--json"], "--json requires --once"),
    (["--once", "--sweeps", "0"], "--sweeps"),
    (["--once", "--port", "first"], "--port"),
])
def test_a_bad_flag(arguments, expected):
    line = complaint(COLLECTOR, *arguments)
    assert expected in line and "see weft-collector --help" in line
