"""Files as the source of a spool."""

import zipfile
from pathlib import Path

import rdkit

from skewlearn.folders import cache_folder
from skewlearn.sources import source_digest
from skewstream.disk_cache import cached_folder
from skewstream.errors import InputError, some
from skewstream.fingerprints import fingerprint
from skewstream.streams.files import File, files_digest, locate
from skewstream.streams.formats.records import ReadOptions
from skewstream.streams.formats.registry import read_blocks
from skewstream.streams.formats.tu import tu_parts
from skewstream.streams.label_file import LabelFile
from skewstream.streams.parsing import parse_into
from skewstream.streams.spooled import Source


def file_source(path: Path, options: ReadOptions, labels: Path | None) -> Source:
    data_files(path)
    paths = [path] if labels is None else [path, labels]
    digests = [files_digest(each) for each in paths]
    key = fingerprint(digests, options, source_digest(__name__), rdkit.__version__)

    def parse(folder: Path) -> None:
        if labels is None:
            parse_into(folder, read_blocks(data_files(path), options), options, path)
        else:
            second = LabelFile(labels, options)
            parse_into(folder, second.joined(data_files(path), path), second.options, path)
        if [files_digest(each) for each in paths] != digests:
            raise InputError(f"{path} has changed since it was opened")

    def folder() -> Path:
        try:
            return cached_folder("streams", key, parse)
        except OSError as fault:
            raise InputError(
                f"cannot keep {path.name} in the cache, {cache_folder()}: {fault}"
            ) from fault

    files = tuple(zip(map(str, paths), digests, strict=True))
    return Source(path, fingerprint(digests), files, folder)


def data_files(path: Path) -> list[File]:
    files = locate(path)
    is_whole_zip = isinstance(files[0], zipfile.Path) and path.is_file()
    if is_whole_zip and len(files) > 1 and not tu_parts(files):
        raise InputError(
            f"{path} holds {some((file.name for file in files), 12)}. Name one, as in "
            f"{path}/{files[0].name}, or read them all in order with '{path}/*'"
        )
    return files
