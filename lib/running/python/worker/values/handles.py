"""Objects that only give access to something, and hold no result: plot artists, files, locks, connections."""

from __future__ import annotations

from typing import Any

from .encoder import NOT_DATA, Encode, Encoder, Node
from .objects import is_code

PLOT_HANDLES = "matplotlib mpl_toolkits seaborn.Grid seaborn._BaseGrid seaborn.Plot seaborn.Plotter"
OTHER_HANDLES = """
    _io._IOBase io.IOBase tempfile _csv csv.DictReader csv.DictWriter zipfile.ZipFile tarfile.TarFile os._Environ
    _thread threading multiprocessing concurrent asyncio _asyncio subprocess.Popen joblib.Parallel distributed
    socket _socket ssl http.HTTPConnection smtplib.SMTP requests.Session httpx.Client urllib3 botocore.BaseClient
    sqlite3.Connection sqlite3.Cursor sqlalchemy.Engine sqlalchemy.Connection sqlalchemy.Session
    psycopg2.connection psycopg2.cursor psycopg.Connection pymongo.MongoClient _duckdb.DuckDBPyConnection
    logging argparse.ArgumentParser argparse.Action weakref.ReferenceType builtins.weakref builtins.frame builtins.traceback
    ipywidgets.Widget tqdm IPython.InteractiveShell IPython.DisplayHandle IPython.IFrame *.TimeitResult
    __future__ typing._Final typing.TypeVar typing.TypeAliasType typing.NewType types.GenericAlias types.UnionType
    patsy.EvalEnvironment formulaic.LayeredMapping _nbproof
"""


def _plot_handle(encoder: Encoder, value: Any) -> Node:
    encoder.has_plot_handle = True
    return ["handle", "plot"]


def is_data(node: Node) -> bool:
    """False for code and handles, and for containers that hold nothing else."""
    if type(node) is list:
        return node[0] not in NOT_DATA
    if type(node) is not dict:
        return True
    if node["kind"] == "opaque":
        return not is_code(node["type"])
    if node["kind"] == "object":
        return bool(node["type"] != "partial")
    if node["kind"] == "mapping":
        return not node["entries"] or any(is_data(value) for _, value in node["entries"])
    if node.get("record"):
        return any(is_data(column) for _, column in node["columns"])
    return not node.get("items") or any(map(is_data, node["items"]))


ENCODERS: dict[str, Encode] = {
    **dict.fromkeys(PLOT_HANDLES.split(), _plot_handle),
    **dict.fromkeys(OTHER_HANDLES.split(), lambda encoder, value: ["handle", "resource"]),
}
