"""Compiles the Unity package as Unity would, and runs its plain logic."""

import base64
import json
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from programs import program
from support import ROOT, run

PACKAGE = ROOT / "unity"
HERE = Path(__file__).parent
CORE = PACKAGE / "Runtime/Core"


class Refusal(Exception):
    """A message that the package would show to the user."""


@cache
def _scratch():
    return TemporaryDirectory(prefix="orogen-csharp-")


def _compile(name, sources, references, *options):
    output = Path(_scratch().name, f"{name}.dll")
    output.parent.mkdir(exist_ok=True)
    listed = [
        "-nologo",
        "-langversion:9",
        "-optimize",
        "-warnaserror",
        f'-out:"{output}"',
        *options,
    ]
    listed += [f'-r:"{each}"' for each in references] + [f'"{each}"' for each in sources]
    # A file, since Windows limits the length of a command.
    (arguments := output.with_suffix(".rsp")).write_text("\n".join(listed), encoding="utf-8")
    run(program("dotnet"), program("sdk/*/Roslyn/bincore/csc.dll"), "-noconfig", f"@{arguments}")
    return output


def _library(name, folder, references, defines, *options):
    # .NET Standard 2.0, which is a part of Unity's 2.1.
    references = [program("sdk/*/ref/netstandard.dll"), *references]
    options = ["-t:library", *(f"-d:{each}" for each in defines), *options]
    return _compile(
        "/".join(["-".join(defines) or ".", name]), folder.glob("*.cs"), references, *options
    )


@cache
def _unity(defines):
    # The warnings are about members without a body, and operators without Equals.
    return _library("Unity", HERE / "api", [], defines, "-nowarn:626,660,661,824")


def _precompiled(definition):
    """Return the SDK's builds for .NET Framework of the libraries that an .asmdef names."""
    names = definition.get("precompiledReferences", [])
    found = [program(f"sdk/*/Sdks/Microsoft.NET.Sdk/tools/net472/{name}") for name in names]
    # This mscorlib forwards their types to .NET Standard.
    return [*found, program("sdk/*/ref/mscorlib.dll")] if found else []


@cache
def assembly(folder, defines=()):
    """Compile the scripts of a folder with the references that its .asmdef gives it."""
    (definition,) = (json.loads(each.read_bytes()) for each in folder.glob("*.asmdef"))
    references = _precompiled(definition)
    if definition.get("noEngineReferences"):
        return assembly(folder) if defines else _library(definition["name"], folder, references, ())
    others = [each for each in PACKAGE.rglob("*.asmdef") if each.stem in definition["references"]]
    references += [_unity(defines), *(assembly(each.parent, defines) for each in others)]
    return _library(definition["name"], folder, references, defines)


@cache
def _harness():
    framework = program("packs/Microsoft.NETCore.App.Ref/*/ref/*/System.dll").parent
    references = [assembly(CORE), *framework.glob("*.dll")]
    built = _compile("Orogen.Levels.Harness", (HERE / "harness").glob("*.cs"), references)
    # The same library as `_precompiled` gives, in its build for this runtime.
    shutil.copyfile(program("sdk/*/Newtonsoft.Json.dll"), built.with_name("Newtonsoft.Json.dll"))
    options = {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{framework.name[3:]}.0"},
        "configProperties": {"System.Globalization.Invariant": True},
    }
    built.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    return built


def _with_arrays(found):
    if "base64" not in found:
        return found
    return np.frombuffer(base64.b64decode(found["base64"]), found["type"]).reshape(found["shape"])


@contextmanager
def running_core():
    """Yield a function that calls a method of harness/Questions.cs, and returns its answer."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program("dotnet"), _harness()], **pipes) as process:

        def ask(*question):
            process.stdin.write(json.dumps(question, default=str).encode() + b"\n")
            process.stdin.flush()
            reply = json.loads(process.stdout.readline(), object_hook=_with_arrays)
            if "refusal" in reply:
                raise Refusal(reply["refusal"])
            assert "crash" not in reply, reply["crash"]
            return reply["answer"]

        yield ask
