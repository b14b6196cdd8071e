"""Files whose bytes differ for the same data, read with a library of the Python that wrote them."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
import re
import shutil
import tempfile
from typing import Any, Callable

from .columnar import HEAD, encode_table
from .encoder import Encoder, Node

# A larger file is compared by its bytes.
LARGEST_READ = 100 << 20
# What netCDF-4 and PyTables note about their own version, and about the order of writing.
BOOKKEEPING = {"_NCProperties", "_Netcdf4Dimid", "_Netcdf4Coordinates", "REFERENCE_LIST"}

# By the start of the file, the formats that only Python can unpack.
PACKERS = {b"BZh": "bz2", b"\xfd7z": "lzma"}

CONSTRAINTS = "(constraints)"
SQL_TOKEN = re.compile(r"""'(?:[^']|'')*'|--.*|/\*[\s\S]*?\*/|\w+|[^\s"`[\];]""")

Reader = Callable[[Encoder, Any, str], Node]


def encode_file(encoder: Encoder, path: str) -> Node:
    """None when no installed library reads its format. Raises when the file only starts like one."""
    with open(path, "rb") as file:
        start = file.read(16)
    for signature, library, read in READERS:
        if re.match(signature, start, re.DOTALL) and importlib.util.find_spec(library.partition(".")[0]):
            if os.path.getsize(path) > LARGEST_READ:
                return None
            # Opening a database may lock it or write beside it, so a copy is read.
            with tempfile.TemporaryDirectory(dir=os.path.dirname(encoder.blobs.folder)) as folder:
                copy = shutil.copyfile(path, os.path.join(folder, "content"))
                return read(encoder, importlib.import_module(library), copy)
    return None


def packed_text(path: str) -> str:
    """What a bz2 or xz file holds, to be searched for secrets. It is empty for any other file."""
    # A damaged file raises an error of its library's own.
    with contextlib.suppress(Exception), open(path, "rb") as file:
        library = PACKERS[file.read(3)]
        with importlib.import_module(library).open(path) as packed:
            return str(packed.read(LARGEST_READ), "utf-8", "replace")
    return ""


def _parquet(encoder: Encoder, parquet: Any, path: str) -> Node:
    with open(path, "rb") as file:
        return _as_parquet(encoder.node(parquet.ParquetFile(file).read()))


def _as_parquet(table: Any) -> Node:
    """So that a Feather file with the same table differs."""
    return {**table, "type": "Parquet table"}


def _hdf5(encoder: Encoder, h5py: Any, path: str) -> Node:
    def plain(value: Any) -> Any:
        if isinstance(value, h5py.Reference):
            return file[value].name
        return [*map(plain, value)] if getattr(value, "dtype", None) == "O" and value.ndim else value

    def content(item: Any) -> Any:
        attributes = {f"@{name}": plain(item.attrs[name]) for name in item.attrs if name not in BOOKKEEPING}
        if isinstance(item, h5py.Group):
            return {**attributes, **{name: member(item, name) for name in item}}
        return {**attributes, "values": plain(item[()])} if attributes else plain(item[()])

    def member(group: Any, name: str) -> Any:
        link = group.get(name, getlink=True)
        return content(group[name]) if isinstance(link, h5py.HardLink) else link

    with h5py.File(path, "r") as file:
        return encoder.node(content(file))


def _pytables(encoder: Encoder, tables: Any, path: str) -> Node:
    def content(item: Any) -> Any:
        attributes = {f"@{name}": item._v_attrs[name] for name in item._v_attrs._f_list("user")}
        return attributes if isinstance(item, tables.Group) else {**attributes, "values": item.read()}

    with tables.open_file(path) as file:
        return encoder.node({item._v_pathname: content(item) for item in file.walk_nodes()})


def _netcdf(encoder: Encoder, netcdf: Any, path: str) -> Node:
    def attributes(item: Any) -> dict[str, Any]:
        return {f"@{name}": item.getncattr(name) for name in item.ncattrs()}

    def content(group: Any) -> dict[str, Any]:
        variables = {
            name: {**attributes(variable), "dimensions": variable.dimensions, "values": variable[...]}
            for name, variable in group.variables.items()
        }
        sizes = {name: len(dimension) for name, dimension in group.dimensions.items()}
        groups = {name: content(inner) for name, inner in group.groups.items()}
        return {**attributes(group), **variables, **groups, "(dimensions)": sizes}

    with netcdf.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        return encoder.node(content(file))


def _database(encoder: Encoder, tables: dict[str, Any], definitions: list[Any], made_by: list[Any]) -> Node:
    """`tables` gives each table's node by name. The lists are the SQL of views, indexes and the like, and of tables."""
    code = sorted(" ".join(str(row[0]).split()) for row in definitions)
    entries = [
        *sorted(tables.items()),
        ("(definitions)", encoder.node(code)),
        (CONSTRAINTS, encoder.node(sorted(_plain_sql(row[0]) for row in made_by))),
    ]
    # That SQL also names the columns' types, which do not count by value.
    return encoder.marked({"kind": "mapping", "type": "database", "entries": entries}, [CONSTRAINTS])


def _plain_sql(code: str) -> str:
    """Without its layout, its comments, the case of its words and the quotes around names."""
    tokens = [token for token in SQL_TOKEN.findall(code) if token[:2] not in ("--", "/*")]
    return " ".join(token if token[0] == "'" else token.lower() for token in tokens)


def _table(encoder: Encoder, database: Any, name: str, types: dict[str, str], suffix: str = "") -> Node:
    rows = database.execute(f"select {', '.join(map(_quoted, types))} from {name} {suffix}").fetchall()
    declared = [*types.values()]

    def column(at: int) -> Node:
        return encoder.objects("column", declared[at].upper(), [len(rows)], [row[at] for row in rows])

    return encode_table(
        encoder, "table", len(rows), [*types], column, lambda at: [row[at] for row in rows[:HEAD]]
    )


def _sqlite(encoder: Encoder, sqlite: Any, path: str) -> Node:
    with contextlib.closing(sqlite.connect(path)) as database:
        tables = {}
        # A virtual table has no page of its own. Its data is in ordinary tables.
        is_table = "type = 'table' and rootpage > 0"
        for (name,) in database.execute(f"select name from sqlite_master where {is_table}").fetchall():
            types = {row[1]: row[2] for row in database.execute(f"pragma table_info({_quoted(name)})")}
            if name == "gpkg_contents":
                types.pop("last_change", None)
            tables[name] = _table(encoder, database, _quoted(name), types, "not indexed")
        others = f"""select sql from sqlite_master where sql is not null and not ({is_table})
            union select 'user_version ' || user_version from pragma_user_version where user_version"""
        made_by = database.execute(f"select sql from sqlite_master where {is_table}").fetchall()
        return _database(encoder, tables, database.execute(others).fetchall(), made_by)


def _duckdb(encoder: Encoder, duckdb: Any, path: str) -> Node:
    with contextlib.closing(duckdb.connect(path, read_only=True)) as database:
        tables = {}
        for schema, name in database.execute(
            "select schema_name, table_name from duckdb_tables()"
        ).fetchall():
            whole_name = f"{_quoted(schema)}.{_quoted(name)}"
            types = {row[0]: row[1] for row in database.execute(f"describe {whole_name}").fetchall()}
            node = _table(encoder, database, whole_name, types)
            tables[name if schema == "main" else f"{schema}.{name}"] = node
        others = """select sql from duckdb_views() where not internal union select sql from duckdb_indexes()
            union select function_name || ' ' || macro_definition from duckdb_functions() where not internal"""
        made_by = database.execute("select sql from duckdb_tables()").fetchall()
        return _database(encoder, tables, database.execute(others).fetchall(), made_by)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


# By the start of the file. The first row whose library is installed reads it.
READERS: list[tuple[bytes, str, Reader]] = [
    (b"PAR1", "pyarrow.parquet", _parquet),
    (b"PAR1", "polars", lambda e, polars, path: _as_parquet(e.node(polars.read_parquet(path)))),
    (
        b"ARROW1|FEA1",
        "pyarrow.feather",
        lambda e, feather, path: e.node(feather.read_table(path, memory_map=False)),
    ),
    (b"ARROW1", "polars", lambda encoder, polars, path: encoder.node(polars.read_ipc(path))),
    (b"\x89HDF", "h5py", _hdf5),
    (b"\x89HDF", "tables", _pytables),
    (b"\x89HDF|CDF[\1\2\5]", "netCDF4", _netcdf),
    (b"SQLite format 3\0", "sqlite3", _sqlite),
    (b".{8}DUCK", "duckdb", _duckdb),
]
