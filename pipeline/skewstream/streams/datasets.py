"""Public data sets by name: looked up in `data_dir`, and otherwise downloaded into it once."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pooch

from skewlearn.folders import cache_folder
from skewstream.errors import InputError
from skewstream.streams.files import content_digest
from skewstream.streams.reading import read_stream
from skewstream.streams.stream import Stream

GITHUB = "https://raw.githubusercontent.com"
PAN_COMMIT = "d08e6dbf0a97049dcd8d83a92948797c2dcdf54e"
PAN = f"{GITHUB}/TrustAGI-Lab/graph_datasets/{PAN_COMMIT}/Graph_Repository"


class Download(NamedTuple):
    name: str
    url: str
    sha256: str | None = None


DOWNLOADS = {
    "nci": Download("NCI_full.zip", f"{PAN}/NCI_full.zip"),
    "dblp": Download(
        "DBLP_v1.zip",
        f"{PAN}/DBLP_v1.zip",
        "f79e31c3d2d357eea651da1d56ae4187b235abf1de851a49dae6f5a503984826",
    ),
    "twitter": Download("Twitter-Graph.zip", f"{PAN}/Twitter-Graph.zip"),
    "hiv": Download(
        "HIV.csv",
        f"{GITHUB}/deepchem/deepchem/fbe3b911a94a6eb8c84c1a9e7ac67a472c49ea80/examples/hiv/HIV.csv",
        "d0e985c9c1191c77958ac52a278338c241858394fd3b299f56113329e1fc935c",
    ),
    "electricity": Download(
        "electricity.arff",
        f"{GITHUB}/adaptive-machine-learning/CapyMOA/095caba132be043ec4fddf5e01ddaab6f96fb336/data/electricity.arff",
        "499595abc038ab51d795171148f89ac8a863056e41b007d9aac417e56cdb74a4",
    ),
    "kdd99": Download(
        "kddcup.data_10_percent.gz",
        "https://ndownloader.figshare.com/files/5976042",
        "8045aca0d84e70e622d1148d7df782496f6333bf6eb979a1b0837c42a9fd9561",
    ),
    "mnist": Download(
        "mnist_784.parquet", "https://data.openml.org/datasets/0000/0554/dataset_554.pq"
    ),
}


def nci(screens: tuple[int, ...] = (1, 33), data_dir: str | None = None) -> Stream:
    """One anticancer screen after another, which makes a sudden drift."""
    archive = fetch("nci", data_dir)
    numbers = screens if isinstance(screens, list | tuple) else [screens]
    return read_stream([archive / f"{number}[!0-9]*.sdf" for number in numbers], "value", 1)


def dblp(data_dir: str | None = None) -> Stream:
    """The positive class is computer vision."""
    stream = read_stream(fetch("dblp", data_dir), positive=-1)
    stream.info = replace(stream.info, chunk_size=800)
    return stream


def twitter(data_dir: str | None = None) -> Stream:
    return read_stream(fetch("twitter", data_dir), positive=1)


def hiv(data_dir: str | None = None) -> Stream:
    return read_stream(fetch("hiv", data_dir), label="HIV_active")


def electricity(data_dir: str | None = None) -> Stream:
    return read_stream(fetch("electricity", data_dir))


def kdd99(positive: str | None = None, data_dir: str | None = None) -> Stream:
    """The 10% file, which is the one that the literature uses."""
    return read_stream(fetch("kdd99", data_dir), positive=positive)


def mnist(positive: int | None = None, data_dir: str | None = None) -> Stream:
    return read_stream(fetch("mnist", data_dir), positive=positive)


def fetch(dataset: str, data_dir: str | None) -> Path:
    """The data set's file, from `data_dir` or a folder directly in it."""
    name, url, sha256 = DOWNLOADS[dataset]
    folder = cache_folder() / "data" if data_dir is None else Path(data_dir).expanduser()
    for file in (*folder.glob(name), *sorted(folder.glob(f"*/{name}"))):
        if sha256 and content_digest(file) != sha256:
            raise InputError(
                f"{file} is not the published {dataset} file. Remove it to download that, or read "
                "this one with stream=file."
            )
        return file
    try:
        return Path(pooch.retrieve(url, sha256, name, folder, progressbar=True))
    except (OSError, ValueError) as fault:
        cause = "its checksum is wrong" if type(fault) is ValueError else type(fault).__name__
        raise InputError(
            f"cannot download {dataset} ({cause}). Fetch {url} and save it as {folder / name}, or "
            "set data_dir to the folder that has it."
        ) from fault
