from .errors import InputError as InputError
from .store.results import load_events as load_events
from .store.results import load_runs as load_runs
from .store.results import load_windows as load_windows
from .streams.generators.difficulty import Difficulty as Difficulty
from .streams.generators.motifs import Motifs as Motifs
from .streams.reading import read_stream as read_stream
from .streams.stream import Stream as Stream
