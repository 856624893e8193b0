"""Bytes between ranks against Open MPI's own monitoring, and between hosts against their interfaces."""

import collections
from pathlib import Path

import pytest

from harness import mpi
from harness.processes import eventually
from harness.slurm import Slurm

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
COLLECTIVES = ("bcast reduce allreduce scan gather scatter allgather allgatherv alltoall alltoallv "
               "reduce_scatter reduce_scatter_block").split()
BOTH_FORMS = COLLECTIVES + ["I" + name for name in COLLECTIVES]


def monitored(family, directory, ranks, *command, env=None):
    """The agent's {(kind, basis): {pair: bytes}}, and Open MPI's for the program (E) and for itself (I)."""
    with mpi.SocketPath() as nobody:
        mpi.launch(mpi.mpirun(family, [nobody] * ranks, *command), cwd=directory, env={
            "WEFT_OUTPUT": directory / "profile", "WEFT_MPI_VARIABLES": "none", "OMPI_MCA_pml_monitoring_enable": 2,
            "OMPI_MCA_pml_monitoring_enable_output": 3, "OMPI_MCA_pml_monitoring_filename": directory / "ompi",
            **(env or {})})
    ours, theirs = collections.defaultdict(dict), collections.defaultdict(collections.Counter)
    for edge in mpi.report(directory / "profile")["edges"]:
        ours[edge["kind"], edge["basis"]][edge["from"], edge["to"]] = edge["bytes"]
    for file in directory.glob("ompi.*.prof"):
        for row in (line.split() for line in file.read_text().splitlines()):
            if row[0] in ("E", "I"):
                theirs[row[0]][int(row[1]), int(row[2])] = int(row[3])
    return ours, theirs


def misplaced(ours, theirs):
    """The bytes by which the pairs differ, as a fraction of all."""
    pairs = {pair for pair in {*ours, *theirs} if pair[0] != pair[1]}
    return (sum(abs(ours.get(pair, 0) - theirs.get(pair, 0)) for pair in pairs)
            / sum(theirs.get(pair, 0) for pair in pairs))


# Its monitoring crashes on an inter-communicator, and misses persistent sends.
@pytest.mark.parametrize("scenario", ["sub-communicators", "completions"])
def test_point_to_point_pairs_equal_open_mpis(scenario, tmp_path):
    ours, theirs = monitored("openmpi", tmp_path, 4, mpi.program("openmpi", "traffic"), scenario)
    assert ours["p2p", "measured"] == theirs["E"] != {}


def test_lammps_pairs_equal_open_mpis(tmp_path):
    mpi.need("lmp", "lammps")
    if not MELT.exists():
        pytest.skip(f"{MELT} is absent: install lammps-examples")
    ours, theirs = monitored("openmpi", tmp_path, 4, "lmp", "-in", MELT, "-log", "none")
    assert ours["p2p", "measured"] == theirs["E"] != {}


@pytest.mark.parametrize("ranks, size, names", [
    (6, 1 << 20, BOTH_FORMS),
    *(pytest.param(ranks, size, [name], marks=pytest.mark.long, id=f"{name}-{ranks}-{size}")
      for name in BOTH_FORMS
      for ranks, size in ((3, 1 << 20), (4, 1 << 18), (6, 1 << 22), (8, 1 << 20), (16, 1 << 20)))])
def test_the_model_of_collectives_follows_open_mpi(ranks, size, names, tmp_path):
    ours, theirs = monitored("openmpi", tmp_path, ranks, mpi.program("openmpi", "collective"), size, *names)
    # Its monitoring files all-to-alls with the program's own messages.
    assert misplaced(ours["collective", "modelled"], theirs["I"] + theirs["E"]) < 0.1


@pytest.mark.long
@pytest.mark.parametrize("layers", [{}, {"OMPI_MCA_pml": "ob1"}])
def test_open_mpi_5_measures_collectives_instead(layers, tmp_path):
    command = (mpi.program("openmpi5", "collective"), 1 << 20, "sendrecv", *BOTH_FORMS)
    for name in ("measured", "oracle"):
        (tmp_path / name).mkdir()
    ours, _ = monitored("openmpi5", tmp_path / "measured", 4, *command, env={
        "WEFT_MEASURE_COLLECTIVES": 1, "WEFT_MPI_VARIABLES": "", "OMPI_MCA_pml_monitoring_enable": 1,
        "OMPI_MCA_pml_monitoring_enable_output": 0, **layers})
    _, theirs = monitored("openmpi5", tmp_path / "oracle", 4, *command)
    assert set(ours) == {("p2p", "measured"), ("collective", "measured")}
    assert ours["p2p", "measured"] == {(rank, (rank + 1) % 4): 1 << 20 for rank in range(4)}
    everything = collections.Counter(ours["p2p", "measured"]) + collections.Counter(ours["collective", "measured"])
    assert misplaced(everything, theirs["I"] + theirs["E"]) < 0.001


@pytest.mark.long
def test_no_kind_of_send_is_measured_as_a_collective_too(tmp_path):
    with mpi.SocketPath() as nobody:
        mpi.launch(mpi.traffic("openmpi5", nobody, "point-to-point"),
                   {"WEFT_OUTPUT": tmp_path, "WEFT_MEASURE_COLLECTIVES": 1})
    # All that is left is the barrier's empty messages.
    assert {(edge["basis"], edge["bytes"]) for edge in mpi.report(tmp_path)["edges"]
            if edge["kind"] == "collective"} == {("measured", 0)}


@pytest.mark.parametrize("family, setting, basis", [
    ("openmpi", "", "modelled"),
    pytest.param("openmpi5", "", "measured", marks=pytest.mark.long),
    pytest.param("openmpi5", "pml = ob1", "modelled", marks=pytest.mark.long),
    pytest.param("mpich5", "", "modelled", marks=pytest.mark.long)])
def test_the_model_stands_in_where_the_library_does_not_measure(family, setting, basis, tmp_path):
    (tmp_path / "mca.conf").write_text(setting + "\n")
    with mpi.SocketPath() as nobody:
        mpi.launch(mpi.mpirun(family, [nobody] * 2, mpi.program(family, "collective"), 1 << 20, "alltoall"), {
            "WEFT_OUTPUT": tmp_path, "WEFT_MEASURE_COLLECTIVES": 1,
            "OMPI_MCA_mca_base_param_files": tmp_path / "mca.conf"})
    assert [(edge["basis"], edge["bytes"]) for edge in mpi.report(tmp_path)["edges"]] == [(basis, 1 << 20)] * 2


class Interfaces:
    """Jobs of one shape on a Slurm cluster, and what its nodes' interfaces count of them."""

    def __init__(self, server, slurm, family, ranks):
        self.server, self.slurm, self.family, self.ranks = server, slurm, family, ranks
        # Slurm and MPI_Init talk over the same interfaces, most of all on the node that runs the script.
        _, self.launch_bytes = self.run([])

    def run(self, names):
        """The job's id, and the bytes that each node sent while it lasted."""
        hosts = self.slurm.nodes
        before = [self.slurm.sent_bytes(host) for host in hosts]
        job = self.slurm.submit(
            f"srun --mpi={'pmix' if self.family == 'openmpi' else 'pmi2'} {mpi.program(self.family, 'collective')} "
            f"{4 << 20} {' '.join(names)}",
            f"--nodes={len(hosts)}", f"--ntasks={self.ranks}", f"--ntasks-per-node={self.ranks // len(hosts)}",
            # UCX takes the nodes for one machine, and would share memory between them.
            env={"UCX_TLS": "self,tcp", "UCX_NET_DEVICES": "eth0"})
        output = self.slurm.finish(job)
        # Also without the agent, srun may repeat its last barrier's reply to tasks that have ended well.
        assert output in ("", "srun: error: mpi/pmi2: failed to send temp kvs to compute nodes\n"), output
        return job, [self.slurm.sent_bytes(host) - earlier for host, earlier in zip(hosts, before)]

    def ratios(self, names):
        """For each node, the bytes that Weft says it sent to others as a multiple of what its interface did."""
        job, sent = self.run(names)
        counted = [amount - launch for amount, launch in zip(sent, self.launch_bytes)]
        eventually(lambda: [row["state"] for row in self.server.get(f"/jobs/{job}/mpi/ranks")["rows"]]
                   == ["finished"] * self.ranks)
        edges = self.server.get(f"/jobs/{job}/matrix", by="host")["edges"]

        def ratio(host, amount):
            out = sum(edge["bytes"] for edge in edges if edge["from"] == host != edge["to"])
            into = sum(edge["bytes"] for edge in edges if edge["to"] == host != edge["from"])
            # A host that only receives still sends acknowledgements, of up to 1% on a busy machine.
            floor = max(0.05 * max(counted), 0.1 * into if out < 0.01 * into else 0)
            return (floor + out) / (floor + amount)
        return [ratio(host, amount) for host, amount in zip(self.slurm.nodes, counted)]


def test_bytes_between_hosts_are_those_of_their_interfaces(server):
    with Slurm(3, server) as slurm:
        for family in mpi.FAMILIES:
            ratios = Interfaces(server, slurm, family, 6).ratios(["sendrecv", *COLLECTIVES])
            assert ratios == pytest.approx([1] * 3, abs=0.1), family


@pytest.mark.long
@pytest.mark.parametrize("nodes, ranks", [(3, 6), (4, 8), (4, 4)])
@mpi.each_family
def test_each_collective_between_hosts(family, nodes, ranks, server):
    with Slurm(nodes, server) as slurm:
        interfaces = Interfaces(server, slurm, family, ranks)
        ratios = {name: interfaces.ratios([name]) for name in BOTH_FORMS}
    wrong = {name: found for name, found in ratios.items() if found != pytest.approx([1] * nodes, abs=0.1)}
    assert not wrong, str(wrong)
