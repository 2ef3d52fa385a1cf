"""The `offload` setting, and what happens on machines with a GPU."""

import json
import sys

import pytest

from repofill.cli.options import given_settings
from repofill.settings import load_settings
from tests.models.tiny import tiny_model
from tests.support.processes import repofill
from tests.support.servers import answers, patched, start, wait_for_model, worker_of


def test_offload_is_switched_off_by_a_flag_a_variable_or_the_editor(monkeypatch):
    assert load_settings(None, {}, "The editor").settings.offload == "auto"
    for given in (given_settings({"offload": "false"}), {"offload": False}):
        assert load_settings(None, given, "The user").settings.offload is False
    monkeypatch.setenv("REPOFILL_OFFLOAD", "false")
    assert load_settings(None, {}, "The editor").settings.offload is False


@pytest.mark.parametrize("value", [True, "cuda"])
def test_other_values_of_offload_are_named(value):
    [problem] = load_settings(None, {"offload": value}, "The editor").problems
    assert "`offload` should be auto, or false" in problem


def test_a_repository_cannot_set_offload(tmp_path):
    (tmp_path / ".repofill.toml").write_text("offload = false")
    loaded = load_settings(tmp_path, {}, "The editor")
    assert loaded.settings.offload == "auto"
    assert "a repository can't set `offload`" in loaded.problems[0]


# A build with a GPU. Like a real one, it finds none once they are hidden.
GPU = """
    import os, llama_cpp
    real_load, real_decode = llama_cpp.llama_model_load_from_file, llama_cpp.llama_decode

    def fail_at(stage):
        if stage == {stage!r}:
            {fault}

    def supports_gpu_offload():
        if os.environ.get("GGML_METAL_DEVICES") == "0":
            return False
        fail_at("driver")
        return True

    def load(path, parameters):
        load.on_gpu = parameters.n_gpu_layers != 0 or not parameters.devices
        with open({log!r}, "a") as log:
            print("GPU" if load.on_gpu else "CPU", file=log)
        return None if load.on_gpu and fail_at("load") else real_load(path, parameters)

    def decode(*arguments):
        failed = load.on_gpu and os.path.exists({log!r} + ".broken") and fail_at("decode")
        return -3 if failed else real_decode(*arguments)

    llama_cpp.llama_supports_gpu_offload = supports_gpu_offload
    llama_cpp.llama_model_load_from_file = load
    llama_cpp.llama_decode = decode
"""
MAC = "import platform; platform.system = lambda: 'Darwin'; platform.machine = lambda: {!r}"
ERROR, CRASH = "return True", "os._exit(134)"


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    """Gives every worker a GPU. The result lists where each model was loaded."""

    def install(stage=None, fault="pass", mac=None):
        log = tmp_path / "loads"
        log.touch()
        code = GPU.format(stage=stage, fault=fault, log=str(log))
        environment = patched(tmp_path / "patch", code, "repofill.model.worker")
        if mac:
            patched(tmp_path / "patch", MAC.format(mac), "repofill")
        monkeypatch.setenv("PYTHONPATH", environment["PYTHONPATH"])
        return lambda: log.read_text().split()

    return install


@pytest.fixture
def model(tmp_path):
    return tiny_model(tmp_path, "gemma3")


def offload_check(folder, *flags):
    checks = json.loads(repofill("doctor", "--json", *flags, cwd=folder).stdout)
    [check] = [check for check in checks if check["name"] == "offload"]
    return check


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mac", "offload", "size", "device", "said"),
    [
        ("arm64", "auto", "1.5B", "GPU", "to the GPU"),
        ("arm64", "false", "0.5B", "CPU", "`offload` is false"),
        ("x86_64", "auto", "0.5B", "CPU", "Intel Mac"),
    ],
)
def test_the_device_and_the_default_model_of_a_mac(
    gpu, hub, tmp_path, monkeypatch, mac, offload, size, device, said
):
    loads = gpu(mac=mac)
    for name, value in (hub.environment | {"REPOFILL_OFFLOAD": offload}).items():
        monkeypatch.setenv(name, value)
    assert size in repofill("model", "download").stdout
    with start(tmp_path, "auto") as editor:
        assert device in editor.status()["model"]["detail"]
        assert (loads(), editor.messages()) == ([device], [])
    assert len(hub.starts) == 1
    assert said in offload_check(tmp_path, "--model", "none")["value"]


@pytest.mark.slow
def test_switching_offload_off_in_the_editor_moves_the_model(gpu, model, tmp_path):
    loads = gpu()
    with start(tmp_path, model) as editor:
        editor.notify("workspace/didChangeConfiguration", {"settings": {"offload": False}})
        editor.wait_until(lambda status: "CPU" in status["model"]["detail"])
        assert loads() == ["GPU", "CPU"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stage", "fault", "cause"),
    [
        ("driver", CRASH, "exit code 134"),
        ("load", ERROR, "could not load it"),
        ("load", CRASH, "exit code 134"),
        ("decode", ERROR, "could not read the prompt"),
        ("decode", CRASH, "exit code 134"),
    ],
)
def test_a_failed_offload_falls_back_to_the_cpu_and_says_so(
    gpu, model, tmp_path, stage, fault, cause
):
    loads = gpu(stage, fault)
    with start(tmp_path, model) as editor:
        (tmp_path / "loads.broken").touch()
        answers(editor, tmp_path / "a.py", manual=True)
        status = editor.wait_until(lambda status: "CPU" in status["model"]["detail"])["model"]
        assert status["state"] == "ready"
        assert "because the GPU failed" in status["detail"]
        [message] = editor.messages()
        assert "runs on the CPU" in message
        assert cause in message
        # A later crash doesn't bring the GPU back.
        before = loads()
        worker_of(editor).kill()
        editor.wait_until(lambda _: len(loads()) > len(before))
        assert loads()[-2:] == ["CPU", "CPU"]
    check = offload_check(tmp_path, "--model", model)
    assert check["value"] == "none: the GPU failed"
    assert "`offload` to false" in check["problem"]


@pytest.mark.slow
def test_a_damaged_model_is_not_blamed_on_the_gpu(gpu, model, tmp_path):
    loads = gpu()
    whole = model.read_bytes()
    model.write_bytes(whole[:1000])
    quick = "from repofill.model import host; host._FIRST_LOAD_RETRY_SECONDS = 0.5"
    patched(tmp_path / "patch", quick)
    with start(tmp_path, model) as editor:
        model.write_bytes(whole)
        assert "on the GPU" in wait_for_model(editor, "ready")["detail"]
        [message] = editor.messages()
        assert "Download it again" in message
        assert loads()[:2] == ["GPU", "CPU"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="The logging function is in another DLL.")
def test_the_drivers_complaint_is_shown_only_if_a_gpu_was_wanted(tmp_path, monkeypatch):
    complaining = """
        import llama_cpp

        def complain():
            llama_cpp.llama_cpp._lib.ggml_log_internal(4, b"init: the driver is too old")

        describe = llama_cpp.llama_print_system_info
        llama_cpp.llama_supports_gpu_offload = complain
        llama_cpp.llama_print_system_info = lambda: complain() or describe()
    """
    environment = patched(tmp_path / "patch", complaining, "repofill.model.worker")
    monkeypatch.setenv("PYTHONPATH", environment["PYTHONPATH"])
    doctor = ("doctor", "--model", "none", "--offload")
    assert repofill(*doctor, "false", cwd=tmp_path).stderr == ""
    [line] = repofill(*doctor, "auto", cwd=tmp_path).stderr.splitlines()
    assert line.endswith("found no GPU: the driver is too old")
