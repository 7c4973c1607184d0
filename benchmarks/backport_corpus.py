"""Repositories with maintenance branches, each with its main line and then its branches, the newest first."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import clone_of
from bugrank.backporting.branches import Branch, fork_of, read_branches
from bugrank.backporting.features import Features
from bugrank.backporting.ties import Ties
from bugrank.study.study import open_study

# The built-in weights of backports are learned here, and the settings were chosen here.
TRAINING = {
    "etcd-io/etcd": {
        "main": "c34dc7ee0048fd2bcc44d50beff002e5e8069b69",
        "release-3.6": "b622889a5a51189d0cd2faf387a060a37cb5988c",
        "release-3.5": "bce5895a9b94674843f3e0a5f85f3325716bbf64",
        "release-3.4": "6e72c68a3199ea1885cf8aacf3d0a4d5e2ba2a4a",
    },
    "containerd/containerd": {
        "main": "301026e58c619e63d09c0ec411012e54c0124b03",
        "release/2.1": "890e903648cc788e36f6248c8441c774089be0de",
        "release/2.0": "fffae369c5e3de510da325bb2d2e2ea1f9617850",
        "release/1.7": "fd2d9b68407d1cc411bca5b2ada5599a4c6f5650",
        "release/1.6": "cf5eaed0ae77ca49a327b75c3272d23a9237a127",
    },
    "numpy/numpy": {
        "main": "1f90bbb55e65e7de68921bc3f1a2d94492fdf689",
        "maintenance/2.3.x": "285ab2a655f993e51c3f55fd2ca9f92012a18322",
        "maintenance/2.2.x": "7bbd9659f4fdb0786ce408a4155cf6e6e6f8d308",
        "maintenance/2.1.x": "f93a0553106048a4e6405f65abb5b4477f5bd203",
        "maintenance/2.0.x": "3b89059888c93f1950e1bc9b6d046af494e39afb",
    },
    "aio-libs/aiohttp": {
        "main": "495e778360d1924da63e16dba0f0d76baf56a56a",
        "3.13": "2ab51fa50fe407fc297ae00fe5f373f7d571d531",
        "3.12": "dec5d337a7d7bcf859ec2abefa46d2c5703df73f",
        "3.11": "4b17a9823b4afb053d4725ee7956a0ac51a6af8a",
    },
    "redis/redis": {
        "main": "4f8cdc2a1ea53e42955af758aabffee67cb455dd",
        "7.4": "74b289a0e12f9f65a6daeec6a66cadc76792f644",
        "7.2": "ae6a2aa95cd094b032e7a69b8b59f64dd1ed085f",
        "7.0": "f35f36a265403c07b119830aa4bb3b7d71653ec9",
        "6.2": "ad950e4c32d9ebff932f157cfad135bde4fadce4",
    },
    "NetworkManager/NetworkManager": {
        "main": "355bc902994f8f616bc80dcb451455f7aeb6b809",
        "nm-1-54": "32a370d177219b96f8059208e5dd1a0ba80d668d",
        "nm-1-52": "0825864852b9a259ffd5acdc91a9f034ddaf0292",
        "nm-1-50": "471fd490169fe18bb8e8724f4b31f3edb9d22386",
        "nm-1-48": "f977698bd56ed209853e80d6bc905926da3c84e2",
    },
    "linux-rdma/rdma-core": {
        "main": "691953d8d502f54088f776c5ba2aeed0a5ac945d",
        "stable-v58": "ffbcb7d4f3b8f8006be44d2ef9c504fc451eae76",
        "stable-v56": "538852fdffd126a151614b3c8352f9a4602c6aa2",
        "stable-v54": "e9dacf0b81c6b2a914f7635a3d07cbc6b2bb4fb4",
        "stable-v52": "925ade6fb8e92b8bc552eabeaba9f5217a9b9c60",
    },
    "opencontainers/runc": {
        "main": "76d9cf5da5683ff449ae967db58fa8c5927ca54b",
        "release-1.3": "6ad1350d673d25da7f45a1502112bb4fae278970",
        "release-1.2": "9b5065bcedf8ba2bc100422039bffbcb41102fee",
        "release-1.1": "068337925cd4286782c1c576132590992cc8c728",
    },
    "netty/netty": {
        "main": "0bb88a3e061f77355627e7fd7fc170ffdada7578",
        "4.1": "07c892d26bcb831e3f6b81b6c093cbb5784690d8",
    },
    "orientechnologies/orientdb": {
        "main": "a046b263e2c1c2b6370df37aef674a4564781c54",
        "3.2.x": "0b862186195b8c204f7391e4e75983a2d8bffd56",
        "3.1.x": "d8baccba2b9bbfc429a63956e2606899db7e0865",
        "3.0.x": "49e8b5eb5bf8c34ea717fd4a97ad852cf9a5c623",
    },
}
# Only for measuring.
HELD_OUT = {
    "openvswitch/ovs": {
        "main": "d6a632a9b16e5dca2e51eefded3a545e68ea6ba3",
        "branch-3.5": "5ec2818e9ae76c379e557945dc9ff2ce3044097f",
        "branch-3.4": "c3141cb1c3476188b912a327657ce25a10d4a383",
        "branch-3.3": "73e38c8dfd9ff5f95a92e583780cd996ac11bca7",
        "branch-3.2": "30db91fc2b0e4581db971110f0eaaedc49450397",
    },
    "FRRouting/frr": {
        "main": "fbfc8222da75dff28696b0d17f257cdf0808ba21",
        "stable/10.4": "2de8b3040c6a481b5d77a79c7c9186161cd11d8f",
        "stable/10.2": "d5fb86bad0d6cec3597f1936413b734cfecca58a",
        "stable/10.0": "139bd9f840b4c32befb8b7ed31f40fe7b29eb42f",
    },
    "pytest-dev/pytest": {
        "main": "df87db7b0462fb764ef73fa00561adf8ad047572",
        "9.0.x": "9577bd9d076669bd7443b396004bc17ed868b66f",
        "8.3.x": "713ce7af3ddf0ed5eba0f2d1bb96555e82a8cf5d",
        "8.2.x": "4ac11dc3607ac9ccda0f177ef8cdb67f2a2ae834",
    },
    "sqlalchemy/sqlalchemy": {
        "main": "f35da7e2b9349a08b8de1f6bd3b07c8bf8616790",
        "rel_2_0": "c196eb48cfb77df2f777540ea46732b62d13a3bf",
        "rel_1_4": "1712b81a5b8d9d3abd5a85fbb089470f0bc38cdd",
        "rel_1_3": "70d896117253de6ae9a321bf7bbc22bf2e89cb25",
    },
    "apache/zookeeper": {
        "main": "53a78e36f99602162643303ab330377fc383b41f",
        "branch-3.9": "c51fb7cf52ed525bbd911807da524e749486319b",
        "branch-3.8": "77a09a82f219b52df7c2972cc0742bb605d08730",
        "branch-3.7": "16f9aaa0e2ec6d2a5edf76db90dc60ebef1f1206",
    },
}


@contextlib.contextmanager
def branches_of(clones: Path, name: str) -> Iterator[tuple[Ties, Features, list[Branch]]]:
    tips = dict((TRAINING | HELD_OUT)[name])
    with open_study(clone_of(clones, name), rev=tips.pop("main")) as study:
        forks = [(branch, tip, fork_of(study.history, tip) or 0) for branch, tip in tips.items()]
        ties = Ties(study.authorship, min(fork for _, _, fork in forks))
        yield ties, Features(ties), read_branches(study.history, forks)
