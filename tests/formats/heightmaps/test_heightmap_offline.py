"""No file makes GDAL ask a server for anything. The server here is the test's own."""

import sys
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from heightmap_files import METRES
from numpy.testing import assert_array_equal
from support import run, run_python
from survey_files import elevation, survey

import orogen


@pytest.fixture
def server(tmp_path, monkeypatch):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    survey(tmp_path / "served" / "a.tif", METRES)
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")
    ) as own:
        Thread(target=own.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{own.server_port}/a.tif", asked=asked)
        own.shutdown()


def mosaic(source, kind="Float32", extra=""):
    return f"""<VRTDataset rasterXSize="64" rasterYSize="48">
      <GeoTransform>480000, 30, 0, 3800000, 0, -30</GeoTransform>
      <Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>
      <VRTRasterBand dataType="{kind}" band="1" {extra}><SimpleSource>
        <SourceFilename relativeToVRT="1">{source}</SourceFilename><SourceBand>1</SourceBand>
      </SimpleSource></VRTRasterBand></VRTDataset>"""


def map_service(url):
    return f"""<GDAL_WMS><Service name="TMS"><ServerUrl>{url}</ServerUrl></Service>
      <DataWindow><UpperLeftX>0</UpperLeftX><UpperLeftY>48</UpperLeftY><LowerRightX>64</LowerRightX>
      <LowerRightY>0</LowerRightY><SizeX>64</SizeX><SizeY>48</SizeY><TileLevel>0</TileLevel>
      </DataWindow><BandsCount>1</BandsCount></GDAL_WMS>"""


def in_a_process(path):
    """Read a file elsewhere, since GDAL may hold the interpreter while it waits for the server."""
    code = "import sys, orogen\nfrom orogen.formats.heightmaps import read_levels\n"
    code += "for each in sys.argv[1:]:\n try: read_levels(each); print('read')\n"
    return run_python(
        code + " except orogen.OrogenError as error: print(error)", *path
    ).splitlines()


def test_a_mosaic_of_files_on_this_machine_reads(tmp_path):
    survey(tmp_path / "tiles" / "a.tif", METRES)
    (path := tmp_path / "a.vrt").write_text(mosaic("tiles/a.tif"))
    assert_array_equal(elevation(path).height, METRES)
    path.write_text(mosaic("tiles/a.tif", extra='subClass="VRTDerivedRasterBand"'))
    with pytest.raises(orogen.OrogenError, match="computes its heights"):
        elevation(path)


def test_the_copy_of_a_mosaic_has_its_sources_and_not_their_paths(tmp_path):
    tile = survey(tmp_path / "private" / "a.tif", METRES)
    (path := tmp_path / "a.vrt").write_text(mosaic(tile).replace('VRT="1"', 'VRT="0"'))
    orogen.save(orogen.generate(heightmap=path), tmp_path / "world")
    tile.unlink()
    (copy,) = (tmp_path / "world").rglob("*.vrt")
    assert "private" not in copy.read_text()
    assert_array_equal(elevation(copy).height, METRES)


def test_files_that_name_a_server_are_refused_and_ask_it_nothing(tmp_path, server):
    files = {
        "a.vrt": (mosaic(f"/vsicurl/{server.url}"), "downloads nothing"),
        "b.tif": (mosaic(server.url), "downloads nothing"),
        "c.xml": (map_service(server.url), "not a GeoTIFF"),
        "d.vrt": (mosaic("c.xml"), "no plain grid"),
        "e.vrt": (mosaic("a.vrt"), "no plain grid"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
    said = in_a_process([*(tmp_path / name for name in files), server.url])
    causes = [*(cause for _, cause in files.values()), "does not exist"]
    assert all(cause in line for cause, line in zip(causes, said, strict=True)), said
    assert not server.asked


@pytest.mark.parametrize("prefix", ["", "/vsicurl/", "/vsicurl_streaming/"])
def test_a_sidecar_that_names_a_server_asks_it_nothing(tmp_path, server, prefix):
    path = survey(tmp_path / "a.tif", METRES)
    (tmp_path / "a.tif.msk").write_text(mosaic(prefix + server.url, "Byte"))
    assert in_a_process([path])
    assert not server.asked
    # GDAL alone does ask.
    with suppress(AssertionError):
        run(
            sys.executable,
            "-c",
            "import rasterio, sys; rasterio.open(sys.argv[1]).read_masks(1)",
            path,
        )
    assert server.asked
