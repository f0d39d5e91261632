"""Formats that gnnviz does not read: each is refused by its name, with a way out."""

import re

from gnnviz.errors import GnnvizError

_NPZ = "numpy.savez('graph.npz', edge_index=…, x=…, y=…)"
_UNSAFE = (
    "which gnnviz never opens, since it can run code. If you trust it, open it in Python, and "
    f"give the graph to gnnviz.train or save its arrays with {_NPZ}."
)
_TORCH = f"a PyTorch file (.pt), {_UNSAFE}"
_CSV = "Save its tables as CSV."
_GEPHI = "Open it in Gephi, and export it as GraphML or GEXF."
_CYTOSCAPE = "Open it in Cytoscape, and export the network as GraphML or Cytoscape JSON."
_NO_GRAPH = "not a graph. Load a table with a row for each edge, or a graph file such as GraphML."
_UNPACK = "Unpack it, and load its content, plain, gzipped or as a zip."

# Each is matched at the start of the file.
_BINARY = {
    rb"\x80\x02\x8a\x0al\xfc\x9cF": _TORCH,
    rb"\x80[\x02-\x05]|\([dl]p\d\n|c(copy_reg|numpy|scipy|collections|networkx)[\w.]*\n\w+\n[pq]": (
        f"a Python pickle, {_UNSAFE}"
    ),
    rb"MATLAB 7\.3 MAT": "a MATLAB 7.3 file. Save it again with save('graph.mat', '-v7').",
    rb"\x89HDF\r\n": f"an HDF5 file. Open it with h5py, and save its arrays with {_NPZ}.",
    rb"(RD[XB][23]\n)?[XB]\n\0\0\0[\2\3]": (
        "an R data file (.rds or .RData). In R, save a table with write.csv, or a graph with "
        "igraph's write_graph(g, 'graph.graphml', 'graphml')."
    ),
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or locked Excel workbook. Save it as xlsx or CSV.",
    rb"ARROW1\0|FEA1\0": "a Feather or Arrow file. Save it as Parquet or CSV.",
    rb"SQLite format 3\0": f"an SQLite database. {_CSV}",
    rb"<stata_dta>|\$FL[23]@": f"a Stata or SPSS file. {_CSV}",
    rb"\x3f\xa1\xb4\x46\xf0\x4f\x2e\xdd": f"a DGL file. Save its arrays with {_NPZ}.",
    rb"\xe2\x9b\xbe gt": "a graph-tool file (.gt). Save it with g.save('graph.graphml').",
    rb'.{4}\0{4}\{"': f"a safetensors file. Save its arrays with {_NPZ}.",
    rb"%PDF-\d": f"a PDF, {_NO_GRAPH}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP": f"a picture, {_NO_GRAPH}",
    rb"\{\\rtf": "rich text (.rtf). Save it as plain text.",
    rb"BZh\d1AY": f"a bzip2 archive. {_UNPACK}",
    rb"\xfd7zXZ": f"an xz archive. {_UNPACK}",
    rb"7z\xbc\xaf": f"a 7z archive. {_UNPACK}",
    rb"Rar!\x1a": f"a RAR archive. {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"a Zstandard archive. {_UNPACK}",
    rb"(?=.{0,256}\0).{257}ustar[\0 ]": f"a tar archive. {_UNPACK}",
}
_FETCH = "Download the file itself, with the Raw or Download button on its page."
_TEXT = {
    r"[45]\d\d(: | - | )(Not Found|Forbidden|Unauthorized|Bad \w+|Too Many \w+|Invalid \w+)\s*\Z"
    r"|[45]\d\d: [^\d\n]+\s*\Z": f"a web server's error message, not a graph. {_FETCH}",
    r"version https://git-lfs": f"a Git LFS pointer, not the file that it stands for. {_FETCH}",
    r"(From \S+@[^\n]*\n)?([a-z-]+: [^\n]*\n([ \t][^\n]*\n)*){0,40}?(From|To): [^\n]*@"
    r"|(Hi|Hello|Dear) [^\n,]{1,40}, *\n *\n": (
        "an e-mail, not a graph. Save its attachment, and load that."
    ),
    r"nodedef>": f"GUESS's GDF. {_GEPHI}",
    r"dl[\s,]+(n[rcm]?\s*=\s*\d|n\s+\d+[\s,]+format|format\s*=)": f"UCINET's DL. {_GEPHI}",
    r"\*node data\s*\n": f"Netdraw's VNA. {_GEPHI}",
    r"\(tlp\s": f"Tulip's TLP. {_GEPHI}",
    r"(<\?.*?\?>\s*)?<graph\b[^>]*xgmml": f"XGMML. {_CYTOSCAPE}",
    r">>(graph|sparse)6<<": "graph6. Read it with networkx, and save it as GraphML.",
    r"(#[^\n]*\n\s*)*LEDA\.GRAPH": "a LEDA graph. Read it with networkx, and save it as GraphML.",
    r"(#[^\n]*\n)*([^\s#]+ 0\r?\n)*[^\s#]+ \d+\r?\n[^\s#]+ \{[^\n]*\}\r?\n": (
        "a multiline adjacency list. Read it with networkx, and save it as GraphML."
    ),
    r"(c\b[^\n]*\n)*p +(edges?|col|sp|max|min) +\d+ +\d+\s*\n": (
        "a DIMACS graph. Keep the lines of its edges, without the letter that starts them."
    ),
    r"(#[^\n]*\n\s*)*@(prefix|base)\s": "RDF. Save its triples as CSV: head, relation, tail.",
    r"(%[^\n]*\n\s*)*@relation\s": f"Weka's ARFF. {_CSV}",
    r"([^\n]*\n){0,3}[ \d]{20,}V[23]000": "a MOL or SDF file. Give a table with a SMILES column.",
}
# Each is matched against the paths in a zip.
_ZIPPED = {
    r"META-INF/manifest\.xml": "an OpenDocument file (.ods). Save it as xlsx or CSV.",
    r"xl/workbook\.bin": "a binary Excel workbook (.xlsb). Save it as xlsx or CSV.",
    r"Index/Document\.iwa": "a Numbers file. Export it as xlsx or CSV.",
    r"word/document\.xml|ppt/presentation\.xml": f"a Word or PowerPoint file, {_NO_GRAPH}",
    r"Project_xml": f"a Gephi project. {_GEPHI}",
    r"CytoscapeSession[^/]*/.*": f"a Cytoscape session. {_CYTOSCAPE}",
}


def refuse_binary(data: bytes) -> None:
    for signature, what in _BINARY.items():
        if re.match(signature, data[:300], re.DOTALL):
            raise GnnvizError(f"This is {what}")


def refuse_text(content: str) -> None:
    head = content[:5000].lstrip()
    for signature, what in _TEXT.items():
        if re.match(signature, head, re.IGNORECASE):
            raise GnnvizError(f"This is {what}")


def refuse_zip(paths: list[str]) -> None:
    names = {path.partition("/")[2] for path in paths}
    if "data.pkl" in names and names & {"version", ".data/version"}:
        raise GnnvizError(f"This is {_TORCH}")
    for signature, what in _ZIPPED.items():
        if any(map(re.compile(signature).fullmatch, paths)):
            raise GnnvizError(f"This is {what}")
