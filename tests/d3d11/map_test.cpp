// The rules of Map, updates and copies; event queries; and memory that stays bounded.
#include <unistd.h>

#include <fstream>

#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

class Mapping : public ObjectTest {
 protected:
  ComPtr<ID3D11Buffer> staging(UINT access) {
    return create(CD3D11_BUFFER_DESC(sizeof(Uint4), 0, D3D11_USAGE_STAGING, access));
  }
  HRESULT map(ID3D11Resource* resource, D3D11_MAP type, UINT flags = 0) {
    return context->Map(resource, 0, type, flags, &mapped);
  }
  Uint4& words() { return *static_cast<Uint4*>(mapped.pData); }

  D3D11_MAPPED_SUBRESOURCE mapped = {};
};

TEST_F(Mapping, EachUsageHasItsMapTypes) {
  const auto plain = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Uint4{});
  const auto dynamic = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{}, D3D11_USAGE_DYNAMIC);
  const auto readable = staging(D3D11_CPU_ACCESS_READ);
  check(map(dynamic.Get(), D3D11_MAP_WRITE_DISCARD));
  EXPECT_EQ(mapped.RowPitch, sizeof(Uint4));
  context->Unmap(dynamic.Get(), 0);
  EXPECT_REFUSED(map(plain.Get(), D3D11_MAP_WRITE_DISCARD), E_INVALIDARG, "DYNAMIC and STAGING");
  EXPECT_EQ(mapped.pData, nullptr);
  EXPECT_REFUSED(map(dynamic.Get(), D3D11_MAP_WRITE), E_INVALIDARG, "WRITE_DISCARD");
  EXPECT_REFUSED(map(dynamic.Get(), D3D11_MAP_WRITE_DISCARD, D3D11_MAP_FLAG_DO_NOT_WAIT), E_INVALIDARG,
                 "MapFlags");
  EXPECT_REFUSED(map(readable.Get(), D3D11_MAP_READ_WRITE), E_INVALIDARG, "CPUAccessFlags");
  EXPECT_REFUSED(map(readable.Get(), D3D11_MAP_WRITE_DISCARD), E_INVALIDARG, "STAGING");
  EXPECT_REFUSED(context->Map(readable.Get(), 1, D3D11_MAP_READ, 0, &mapped), E_INVALIDARG, "only 1");
  EXPECT_REPORTED(context->Unmap(readable.Get(), 0), "not mapped");
}

TEST_F(Mapping, DiscardLeavesEarlierCommandsTheirData) {
  constexpr uint32_t kCount = 5000;
  const auto dynamic = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{}, D3D11_USAGE_DYNAMIC);
  const auto history = makeBuffer(D3D11_BIND_VERTEX_BUFFER, std::vector<Uint4>(kCount));
  // Later frames write into recycled memory.
  for (uint32_t frame = 0; frame < 3; ++frame) {
    std::vector<Uint4> expected;
    for (uint32_t i = 0; i < kCount; ++i) {
      check(map(dynamic.Get(), D3D11_MAP_WRITE_DISCARD));
      words() = expected.emplace_back(Uint4{i, frame});
      context->Unmap(dynamic.Get(), 0);
      context->CopySubresourceRegion(history.Get(), 0, i * sizeof(Uint4), 0, 0, dynamic.Get(), 0, nullptr);
      if (i % 1000 == 0) context->Flush();
    }
    EXPECT_EQ(read(history.Get()).all<Uint4>(), expected);
  }
}

TEST_F(Mapping, NoOverwriteKeepsTheContents) {
  const auto dynamic = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{1, 2, 3, 4}, D3D11_USAGE_DYNAMIC);
  check(map(dynamic.Get(), D3D11_MAP_WRITE_NO_OVERWRITE));
  words()[3] = 9;
  context->Unmap(dynamic.Get(), 0);
  EXPECT_EQ(read(dynamic.Get()).at<Uint4>(0), (Uint4{1, 2, 3, 9}));
}

TEST_F(Mapping, WritingToStagingWaitsForTheCopiesThatReadIt) {
  const auto source = staging(D3D11_CPU_ACCESS_WRITE);
  const auto destination = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{});
  for (const uint32_t value : {1, 2}) {
    check(map(source.Get(), D3D11_MAP_WRITE));
    words() = {value};
    context->Unmap(source.Get(), 0);
    if (value == 1) context->CopyResource(destination.Get(), source.Get());
  }
  EXPECT_EQ(read(destination.Get()).at<uint32_t>(0), 1U);
}

TEST_F(Mapping, PollingWithDoNotWaitEndsInTheData) {
  const auto destination = staging(D3D11_CPU_ACCESS_READ);
  context->CopyResource(destination.Get(), makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{5, 6, 7, 8}).Get());
  HRESULT result = DXGI_ERROR_WAS_STILL_DRAWING;
  while (result == DXGI_ERROR_WAS_STILL_DRAWING)
    result = map(destination.Get(), D3D11_MAP_READ, D3D11_MAP_FLAG_DO_NOT_WAIT);
  ASSERT_EQ(result, S_OK);
  EXPECT_EQ(words(), (Uint4{5, 6, 7, 8}));
}

TEST_F(Mapping, BadUpdatesAndCopiesChangeNothing) {
  const Uint4 original = {1, 2, 3, 4};
  const Uint4 other = {};
  const auto constants = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, original);
  const auto immutable = makeBuffer(D3D11_BIND_VERTEX_BUFFER, other, D3D11_USAGE_IMMUTABLE);
  const auto texture = makeTexture(2, 2, DXGI_FORMAT_R32_UINT, original);
  const auto open = staging(D3D11_CPU_ACCESS_WRITE);
  const CD3D11_BOX pastTheEnd(8, 0, 0, 24, 1, 1);
  check(map(open.Get(), D3D11_MAP_WRITE));
  EXPECT_REPORTED(context->UpdateSubresource(constants.Get(), 0, &pastTheEnd, &other, 0, 0), "past the end");
  EXPECT_REPORTED(context->UpdateSubresource(texture.Get(), 0, &pastTheEnd, &other, 0, 0), "outside");
  EXPECT_REPORTED(context->UpdateSubresource(constants.Get(), 0, nullptr, nullptr, 0, 0), "null");
  EXPECT_REPORTED(context->CopySubresourceRegion(constants.Get(), 0, 4, 0, 0, immutable.Get(), 0, nullptr),
                  "past the end");
  EXPECT_REPORTED(context->CopyResource(immutable.Get(), constants.Get()), "IMMUTABLE");
  EXPECT_REPORTED(context->CopyResource(constants.Get(), texture.Get()), "different types");
  EXPECT_REPORTED(context->CopyResource(constants.Get(), open.Get()), "is mapped");
  EXPECT_REPORTED(context->UpdateSubresource(open.Get(), 0, nullptr, &other, 0, 0), "STAGING");
  const DepthTarget depth = makeDepthTarget(2, 2, DXGI_FORMAT_D32_FLOAT);
  const CD3D11_BOX corner(0, 0, 0, 1, 1, 1);
  EXPECT_REPORTED(context->CopySubresourceRegion(texture.Get(), 0, 0, 0, 0, depth.texture.Get(), 0, &corner),
                  "only whole");
  EXPECT_EQ(read(constants.Get()).at<Uint4>(0), original);
  EXPECT_EQ(read(texture.Get()).all<Uint4>()[0], original);
  EXPECT_EQ(read(immutable.Get()).at<Uint4>(0), other);
}

TEST_F(Mapping, AnUpdateMayNotCutABlock) {
  const auto texture = makeTexture(8, 4, DXGI_FORMAT_BC1_UNORM, std::vector<uint64_t>{1, 2});
  const std::vector<uint64_t> blocks = {7, 8};
  for (const D3D11_BOX& box : {D3D11_BOX{0, 0, 0, 6, 4, 1}, {0, 0, 0, 4, 3, 1}, {2, 0, 0, 6, 4, 1}})
    EXPECT_REPORTED(context->UpdateSubresource(texture.Get(), 0, &box, blocks.data(), 16, 0),
                    "whole 4x4 blocks");
  EXPECT_THAT(read(texture.Get()).all<uint64_t>(), testing::ElementsAre(1, 2));
}

TEST_F(Mapping, ADynamicBufferMayBeLargerThanAGibibyte) {
  if (gpuOr(Adapter::Reference) == Adapter::Gpu)
    GTEST_SKIP() << "Only host memory is free until it is touched.";
  constexpr UINT kBytes = (1U << 30) + 1;
  const auto buffer = create({kBytes, D3D11_USAGE_DYNAMIC, D3D11_BIND_VERTEX_BUFFER, D3D11_CPU_ACCESS_WRITE});
  check(context->Map(buffer.Get(), 0, D3D11_MAP_WRITE_NO_OVERWRITE, 0, &mapped));
  EXPECT_EQ(static_cast<const char*>(mapped.pData)[kBytes - 1], 0);
}

TEST_F(Mapping, AViewFollowsItsRenamedBuffer) {
  const auto dynamic = makeBuffer(D3D11_BIND_SHADER_RESOURCE, Uint4{}, D3D11_USAGE_DYNAMIC);
  const CD3D11_SHADER_RESOURCE_VIEW_DESC second(D3D11_SRV_DIMENSION_BUFFER, DXGI_FORMAT_R32_UINT, 1, 1);
  useTarget(8, 1);
  useStandardPipeline();
  usePixelShader("Buffer<uint> b; float4 main() : SV_Target { return b.Load(0); }");
  useTexture(dynamic.Get(), 0, &second);
  for (uint32_t i = 1; i <= 8; ++i) {
    check(map(dynamic.Get(), D3D11_MAP_WRITE_DISCARD));
    words() = {0, i};
    context->Unmap(dynamic.Get(), 0);
    useViewport(CD3D11_VIEWPORT(i - 1.0F, 0.0F, 1.0F, 1.0F));
    fill();
  }
  EXPECT_EQ(picture(), "12345678");
}

TEST_F(Mapping, AProgramThatNeverFlushesStaysBounded) {
  constexpr UINT kMegabyte = 1 << 20;
  const auto residentMegabytes = [] {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE) / kMegabyte;
  };
  const auto dynamic = create(
      CD3D11_BUFFER_DESC(kMegabyte, D3D11_BIND_VERTEX_BUFFER, D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE));
  const long before = residentMegabytes();
  for (int i = 0; i < 1000; ++i) {
    check(map(dynamic.Get(), D3D11_MAP_WRITE_DISCARD));
    std::memset(mapped.pData, 1, kMegabyte);
    context->Unmap(dynamic.Get(), 0);
  }
  EXPECT_LT(residentMegabytes() - before, 200);
}

using Event = ObjectTest;

TEST_F(Event, IsSignalledOnceEarlierWorkIsDone) {
  const CD3D11_QUERY_DESC desc(D3D11_QUERY_EVENT);
  const auto staging =
      create(CD3D11_BUFFER_DESC(sizeof(Uint4), 0, D3D11_USAGE_STAGING, D3D11_CPU_ACCESS_READ));
  ComPtr<ID3D11Query> event;
  BOOL done = FALSE;
  check(device->CreateQuery(&desc, &event));
  EXPECT_REFUSED(context->GetData(event.Get(), &done, sizeof done, 0), DXGI_ERROR_INVALID_CALL, "End");
  context->CopyResource(staging.Get(), makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{}).Get());
  context->End(event.Get());
  EXPECT_REFUSED(context->GetData(event.Get(), &done, 1, 0), E_INVALIDARG, "DataSize");
  while (context->GetData(event.Get(), &done, sizeof done, 0) == S_FALSE) EXPECT_FALSE(done);
  EXPECT_TRUE(done);
  D3D11_MAPPED_SUBRESOURCE mapped;
  EXPECT_EQ(context->Map(staging.Get(), 0, D3D11_MAP_READ, D3D11_MAP_FLAG_DO_NOT_WAIT, &mapped), S_OK);
}

}  // namespace
}  // namespace weft::test
