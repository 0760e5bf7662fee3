"""Which adapter a program gets, and what "weft info" says, on machines made up of mock drivers."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BIN, MOCK = Path(os.environ["WEFT_PROGRAMS"]), os.environ["WEFT_MOCK_DRIVER"]
LAVAPIPE = Path(os.environ["WEFT_TEST_LAVAPIPE"])

CPU, REFERENCE = "Weft CPU adapter", "Weft reference adapter"
DISCRETE, INTEGRATED = "Mock discrete GPU", "Mock integrated GPU"
UNSUPPORTED = "0x887a0004"


class MachineTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
        self.environment["MOCK_LAVAPIPE"] = json.loads(LAVAPIPE.read_text())["ICD"]["library_path"]
        # The loader would otherwise sort the devices itself.
        self.environment["VK_LOADER_DISABLE_SELECT"] = "1"
        self.install()

    def install(self, *parts: str) -> None:
        """Makes these the machine's only drivers."""
        manifests = [self.folder / "absent.json"]
        for part in parts:
            if part == "lavapipe":
                manifests.append(LAVAPIPE)
                continue
            library = shutil.copy(MOCK, self.folder / f"{part}.so")
            driver = {"library_path": str(library), "api_version": "1.3.0"}
            manifests.append(self.folder / f"{part}.json")
            manifests[-1].write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
        self.environment["VK_DRIVER_FILES"] = ":".join(map(str, manifests))

    def break_loader(self) -> None:
        for name in ("libvulkan.so.1", "libvulkan.so"):
            (self.folder / name).touch()
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)

    def start(self, line: str, setting: str = "", status: int = 0) -> str:
        program, *words = line.split()
        environment = self.environment | {"WEFT_ADAPTER": setting}
        result = subprocess.run(
            [str(BIN / program), *words], env=environment, capture_output=True, text=True, timeout=300
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.messages = result.stderr
        return result.stdout

    def ask(self, words: str, setting: str = "", field: int = 0) -> list[str]:
        return [
            line.split("|")[field] for line in self.start(f"asking_program {words}", setting).splitlines()
        ]

    def info(self, setting: str = "", status: int = 0) -> Any:
        return json.loads(self.start("weft info --json", setting, status))


class WithoutGpuTest(MachineTest):
    def assert_runs_on_the_cpu(self) -> None:
        self.assertEqual(self.ask("hardware null12 warp each"), [CPU] * 5)
        self.assertEqual(self.messages, "")
        self.assertEqual(self.ask("each", field=1), ["hardware", "software"])

    def assert_demand_fails(self, reason: str) -> None:
        self.assertEqual(self.ask("hardware null12 warp each", "gpu"), [UNSUPPORTED] * 3)
        self.assertIn('WEFT_ADAPTER is "gpu", but there is no usable Vulkan driver', self.messages)
        self.assertIn(reason, self.messages)
        self.assertIn(reason, self.start("weft info"))
        self.assertFalse(any(adapter["default"] for adapter in self.info("gpu", status=1)["adapters"]))

    def test_no_loader(self) -> None:
        self.install("discrete")
        self.break_loader()
        self.assert_runs_on_the_cpu()
        self.assert_demand_fails("libvulkan.so.1")

    def test_no_driver(self) -> None:
        self.assert_runs_on_the_cpu()
        self.assert_demand_fails("No Vulkan driver")

    def test_an_old_driver(self) -> None:
        self.install("old")
        self.assert_runs_on_the_cpu()
        self.assert_demand_fails("Vulkan 1.1")

    def test_a_software_driver_is_taken_only_on_demand(self) -> None:
        self.install("lavapipe")
        self.assert_runs_on_the_cpu()
        names = [name.split()[0] for name in self.ask("hardware null12 each", "gpu")]
        self.assertEqual(names, ["llvmpipe", "llvmpipe", "llvmpipe", "Weft"])

    def test_a_machine_with_no_device_file_never_loads_vulkan(self) -> None:
        if any(Path("/dev", name).exists() for name in ("dri", "nvidiactl", "dxg", "kgsl-3d0", "mali0")):
            self.skipTest("This machine has a GPU.")
        del self.environment["VK_DRIVER_FILES"]
        self.assertEqual(self.ask("hardware each loaded"), [CPU, CPU, CPU, "no Vulkan"])


class WithGpusTest(MachineTest):
    def setUp(self) -> None:
        super().setUp()
        self.install("lavapipe", "integrated", "old", "discrete")

    def test_real_gpus_are_listed_before_the_cpu(self) -> None:
        for setting in ("", "gpu"):
            self.assertEqual(self.ask("each", setting), [DISCRETE, INTEGRATED, CPU])
        self.assertEqual(self.ask("each", field=1), ["hardware", "hardware", "software"])
        self.assertEqual(len(set(self.ask("each", field=2))), 3)

    def test_preferences_order_the_gpus(self) -> None:
        for parts in (("integrated", "discrete"), ("discrete", "integrated")):
            self.install(*parts)
            self.assertEqual(self.ask("fastest"), [DISCRETE, INTEGRATED, CPU])
            self.assertEqual(self.ask("coolest"), [INTEGRATED, DISCRETE, CPU])

    def test_hardware_takes_the_best_gpu(self) -> None:
        self.assertEqual(self.ask("hardware null12 loaded"), [DISCRETE, DISCRETE, "Vulkan"])
        self.assertEqual(self.messages, "")

    def test_warp_takes_the_cpu_without_loading_vulkan(self) -> None:
        self.assertEqual(self.ask("warp warp12 reference loaded"), [CPU, CPU, REFERENCE, "no Vulkan"])

    def test_the_variable_overrides_the_driver_type(self) -> None:
        self.assertEqual(self.ask("hardware null12 each loaded", "cpu"), [CPU] * 4 + ["no Vulkan"])
        self.assertEqual(self.ask("warp warp12 reference", "gpu"), [DISCRETE, DISCRETE, REFERENCE])
        line = f"weft run --adapter gpu -- {BIN / 'asking_program'} warp"
        self.assertIn(DISCRETE, self.start(line, "cpu"))

    def test_the_inspector_takes_the_cpu(self) -> None:
        self.environment["WEFT_INSPECT"] = f"0,0,1,{self.folder}"
        self.assertEqual(self.ask("hardware loaded"), [CPU, "no Vulkan"])
        self.assertEqual(self.ask("hardware", "gpu"), [CPU])
        self.assertIn("The inspector needs the CPU adapter", self.messages)

    def test_info_describes_each_adapter(self) -> None:
        adapters = {adapter["name"].split(" (")[0]: adapter for adapter in self.info()["adapters"]}
        self.assertEqual([name for name, adapter in adapters.items() if adapter["default"]], [DISCRETE])
        self.assertEqual(adapters["llvmpipe"]["kind"], "software")
        self.assertFalse(adapters["Mock old GPU"]["usable"])
        self.assertIn("Vulkan 1.1", adapters["Mock old GPU"]["problem"])
        for name, device, own_memory in ((DISCRETE, 2, True), (INTEGRATED, 1, False)):
            adapter = adapters[name]
            self.assertEqual((adapter["vendor_id"], adapter["device_id"]), (0x1234, device))
            self.assertEqual(adapter["dedicated_memory"] > 0, own_memory)
            self.assertEqual(adapter["unified_memory"], not own_memory)
            self.assertEqual(adapter["formats"], adapters[CPU]["formats"])
            self.assertIn(4, adapter["sample_counts"])
        text = self.start("weft info", "cpu")
        self.assertIn(f"{CPU} (default)\n", text)
        self.assertIn(f"{DISCRETE}\n", text)

    def test_a_mock_gpu_reports_its_memory_and_its_loss(self) -> None:
        self.install("discrete")
        self.assertIn("[  PASSED  ]", self.start("mocked_gpu_test", "gpu"))


if __name__ == "__main__":
    unittest.main()
