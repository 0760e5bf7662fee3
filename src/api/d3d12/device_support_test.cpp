// Capability queries, as Microsoft's helper makes them.
#include <d3dx12.h>
#include <gtest/gtest.h>
#include <wrl/client.h>

namespace {

TEST(Direct3D12Features, EveryQueryOfTheHelperIsAnsweredQuietly) {
  Microsoft::WRL::ComPtr<ID3D12Device> device;
  ASSERT_EQ(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)), S_OK);
  CD3DX12FeatureSupport support;
  testing::internal::CaptureStderr();
  EXPECT_EQ(support.Init(device.Get()), S_OK);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(support.HighestShaderModel(), D3D_SHADER_MODEL_5_1);
  EXPECT_EQ(support.RaytracingTier(), D3D12_RAYTRACING_TIER_NOT_SUPPORTED);
}

}  // namespace
