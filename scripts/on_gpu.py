#!/usr/bin/env python3
"""Runs a program on the GPU adapter, with the driver and the validation layer of vulkan_driver.py.

Usage: on_gpu.py PROGRAM [ARGUMENT...]

With WEFT_TEST_GPU=system it uses the machine's own drivers in place of lavapipe.
"""

import os
import sys
from pathlib import Path

import vulkan_driver

# With NVIDIA's driver, something other than Weft asks a device for one of the instance's video functions.
DRIVER_MISTAKE = "WARNING-vkGetDeviceProcAddr-device"


def main() -> int:
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    driver = vulkan_driver.installed()
    if not driver:
        print("The GPU adapter's tests need lavapipe, which ./dev test installs.", file=sys.stderr)
        return 1
    ignored = [DRIVER_MISTAKE, os.environ.get("VK_LAYER_MESSAGE_ID_FILTER")]
    settings = {
        "WEFT_ADAPTER": "gpu",
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(driver.libraries), os.environ.get("LD_LIBRARY_PATH")])),
        "WEFT_TEST_LAVAPIPE": str(driver.manifest),
        "VK_LAYER_PATH": str(driver.layer.parent),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_SETTINGS_PATH": str(Path(__file__).resolve().parent / "vk_layer_settings.txt"),
        "VK_LAYER_MESSAGE_ID_FILTER": ":".join(filter(None, ignored)),
    }
    if os.environ.get("WEFT_TEST_GPU") != "system":
        settings["VK_DRIVER_FILES"] = str(driver.manifest)
    os.execvpe(sys.argv[1], sys.argv[1:], os.environ | settings)


if __name__ == "__main__":
    sys.exit(main())
