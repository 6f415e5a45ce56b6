"""Restricts GDAL to local files. It loads slowly, so import rasterio only inside `offline`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Formats that hold their own samples. GDAL has others that describe a server, or run code.
DRIVERS = (
    *("GTiff", "PNG", "JPEG", "BMP", "JP2OpenJPEG", "netCDF", "HDF5", "HDF5Image", "BAG", "GPKG"),
    *("AAIGrid", "GRASSASCIIGrid", "AIG", "EHdr", "ENVI", "GenBin", "HFA", "ERS", "RST", "SAGA"),
    *("USGSDEM", "DTED", "JDEM", "ACE2", "SIGDEM", "GSAG", "GSBG", "GS7BG", "ZMap", "NWT_GRD"),
    *("BT", "HF2", "Terragen", "Leveller", "PCRaster", "RRASTER", "PDS", "PDS4", "ISIS3", "VICAR"),
)
_OPTIONS = {
    # Some formats refer to other files, which may be URLs. The first option allows no URL, and curl
    # rejects a proxy with an unknown scheme before it looks up any host.
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_HTTP_PROXY": "offline://none",
    "GDAL_HTTPS_PROXY": "offline://none",
    "GDAL_VRT_ENABLE_PYTHON": "NO",
    # Report the vertical system, which has the unit of the heights.
    "GTIFF_REPORT_COMPD_CS": "YES",
    # Without these, the missing part of a file that was cut short reads as zeros.
    "GDAL_ONE_BIG_READ": "NO",
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "YES",
}
# Environment variables to unset. The first two exempt hosts from that proxy, and the third lets
# PROJ download. PostGIS and QGIS point the last three at tables that other versions cannot read.
_HIDDEN = ("no_proxy", "NO_PROXY", "PROJ_NETWORK", "PROJ_LIB", "PROJ_DATA", "GDAL_DATA")


@contextmanager
def offline() -> Iterator[None]:
    """Configure GDAL and PROJ, within the block, never to use the network."""
    hidden = {name: os.environ.pop(name) for name in _HIDDEN if name in os.environ}
    try:
        import rasterio

        with rasterio.Env(**_OPTIONS):
            yield
    finally:
        os.environ.update(hidden)


def open_dataset(name: Path | str, drivers: tuple[str, ...] = DRIVERS) -> Any:
    """Open a file, or a subdataset by GDAL's name for it, with only these drivers."""
    from rasterio.io import DatasetReader

    # Unlike rasterio.open, this takes several drivers.
    return DatasetReader(str(name.absolute()) if isinstance(name, Path) else name, list(drivers))
