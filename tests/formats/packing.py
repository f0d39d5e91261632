"""Files in memory, each written by its own library."""

import io
import zipfile


def written(save, *values, **named):
    save(stream := io.BytesIO(), *values, **named)
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()
