#!/usr/bin/env python3
"""Runs a program on the GPU adapter, with the driver and the validation layer of vulkan_driver.py.

Usage: on_gpu.py PROGRAM [ARGUMENT...]

With WEFT_TEST_GPU=system it uses the machine's own drivers in place of lavapipe.
"""

import json
import os
import sys
from pathlib import Path

import vulkan_driver

# Debian's layer is older than VK_EXT_image_sliced_view_of_3d, and objects to its name and its structures.
OLD_LAYER_MISTAKES = [
    "VUID_Undefined",
    "VUID-VkDeviceCreateInfo-pNext-pNext",
    "VUID-VkImageViewCreateInfo-pNext-pNext",
]


def main() -> int:
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    driver = vulkan_driver.installed()
    if not driver:
        print("The GPU adapter's tests need lavapipe, which ./dev test installs.", file=sys.stderr)
        return 1
    settings = {
        "WEFT_ADAPTER": "gpu",
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(driver.libraries), os.environ.get("LD_LIBRARY_PATH")])),
        "WEFT_TEST_LAVAPIPE": str(driver.manifest),
        "VK_LAYER_PATH": str(driver.layer.parent),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_SETTINGS_PATH": str(Path(__file__).resolve().parent / "vk_layer_settings.txt"),
    }
    if os.environ.get("WEFT_TEST_GPU") != "system":
        settings["VK_DRIVER_FILES"] = str(driver.manifest)
    if json.loads(driver.layer.read_text())["layer"]["api_version"].startswith("1.3."):
        settings["VK_LAYER_MESSAGE_ID_FILTER"] = ":".join(OLD_LAYER_MISTAKES)
        # To wrap handles it copies each call's structures, and drops those that it does not know.
        settings["VK_LAYER_DISABLES"] = "VK_VALIDATION_FEATURE_DISABLE_UNIQUE_HANDLES_EXT"
    os.execvpe(sys.argv[1], sys.argv[1:], os.environ | settings)


if __name__ == "__main__":
    sys.exit(main())
