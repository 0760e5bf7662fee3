// Lists the cases. A group varies one thing fully, and draws the rest by lot.
#include <bit>

#include "sweep/case.h"

namespace weft::test::sweep {
namespace {

using enum Shape;
using enum Operation;

constexpr Shape kShapes[] = {Line, LineArray, Plane, PlaneArray, Volume, Cube, CubeArray};
constexpr Shape kFlatShapes[] = {Line, LineArray, Plane, PlaneArray, Volume};
constexpr Shape kPlanes[] = {Plane, PlaneArray};
constexpr Shape kGatherShapes[] = {Plane, PlaneArray, Cube, CubeArray};

constexpr D3D11_FILTER kPoint = D3D11_FILTER_MIN_MAG_MIP_POINT;
constexpr D3D11_FILTER kLinear = D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT;
constexpr D3D11_FILTER kTrilinear = D3D11_FILTER_MIN_MAG_MIP_LINEAR;
constexpr D3D11_FILTER kUnmixedFilters[] = {kPoint, D3D11_FILTER_MIN_MAG_POINT_MIP_LINEAR, kLinear,
                                            kTrilinear};
constexpr D3D11_FILTER kMixedFilters[] = {
    D3D11_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT, D3D11_FILTER_MIN_POINT_MAG_MIP_LINEAR,
    D3D11_FILTER_MIN_LINEAR_MAG_MIP_POINT, D3D11_FILTER_MIN_LINEAR_MAG_POINT_MIP_LINEAR};
constexpr D3D11_TEXTURE_ADDRESS_MODE kModesWithoutBorder[] = {
    D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_MIRROR, D3D11_TEXTURE_ADDRESS_CLAMP,
    D3D11_TEXTURE_ADDRESS_MIRROR_ONCE};

/// One for each kind of arithmetic that filters have.
constexpr const char* kCommonFormats[] = {"R8G8B8A8_UNORM", "R8G8B8A8_UNORM_SRGB", "R16G16B16A16_FLOAT",
                                          "R32G32B32A32_FLOAT"};

D3D11_FILTER reducing(D3D11_FILTER filter, Reduction reduction) {
  return static_cast<D3D11_FILTER>(filter | static_cast<int>(reduction) << kReductionShift);
}

/// §19.1.4.
bool exists(const TexelFormat& format, Shape shape) {
  return !(format.isCompressed() && shape <= LineArray) && !(format.isDepth() && shape == Volume);
}

class Planner {
 public:
  std::vector<Case> plan() {
    addFormats();
    addAddressing();
    addLevelsOfDetail();
    addGathers();
    addComparisons();
    addReductions();
    addAnisotropy();
    return cases_;
  }

 private:
  /// The reference lasts until the next call.
  Case& add(const char* group, const TexelFormat& format, Shape shape, Operation operation,
            D3D11_FILTER filter = kTrilinear) {
    Case& test =
        cases_.emplace_back(Case{static_cast<uint32_t>(cases_.size()), group, &format, shape, operation});
    test.sampler = sampling(test.compares() ? reducing(filter, Reduction::Comparison) : filter);
    test.sampler.MinLOD = -D3D11_FLOAT32_MAX;
    for (auto* mode : {&test.sampler.AddressU, &test.sampler.AddressV, &test.sampler.AddressW}) {
      *mode = random_.pick(kModesWithoutBorder);
    }
    for (float& channel : test.sampler.BorderColor) channel = random_.between(-1.25F, 1.5F);
    if (test.compares()) {
      test.texels = Texels::Few;
      test.sampler.ComparisonFunc = random_.fromTo(D3D11_COMPARISON_LESS, D3D11_COMPARISON_GREATER_EQUAL);
    }
    chooseSize(test);
    return test;
  }

  void chooseSize(Case& test) {
    const auto block = static_cast<int32_t>(test.format->blockHeight());
    const bool pairs = test.format->blockWidth() == 2;
    const bool powers = pairs || random_.oneIn(2);
    const uint32_t longest = test.shape == Volume || test.isCube() ? 16 : 32;
    Int3 size = {1, 1, 1};
    for (size_t axis = 0; axis < test.axes(); ++axis) {
      const auto edge =
          static_cast<int32_t>(powers ? longest >> random_.below(3) : 3 + random_.below(longest));
      size[axis] = axis < 2 ? (edge + block - 1) / block * block : edge;
    }
    if (test.isCube()) size[1] = size[0];
    resize(test, size);
    // Every level of a 4:2:2 texture holds whole pairs.
    if (pairs) test.levels = std::countr_zero(static_cast<uint32_t>(size[0]));
    test.layers =
        static_cast<int32_t>((test.isArray() ? 2 + random_.below(3) : 1) * (test.isCube() ? kCubeFaces : 1));
  }

  static void resize(Case& test, const Int3& size) {
    test.size = size;
    test.levels = static_cast<int32_t>(std::bit_width(static_cast<uint32_t>(std::ranges::max(size))));
  }

  static void setModes(Case& test, D3D11_TEXTURE_ADDRESS_MODE mode) {
    test.sampler.AddressU = test.sampler.AddressV = test.sampler.AddressW = mode;
  }

  template <size_t N, typename Visit>
  void forEveryFormat(const Shape (&shapes)[N], Visit visit) {
    for (const TexelFormat& format : texelFormats()) {
      for (const Shape shape : shapes) {
        if (!format.isInteger() && exists(format, shape)) visit(format, shape);
      }
    }
  }

  template <size_t N, typename Visit>
  void forCommonFormats(const Shape (&shapes)[N], Visit visit) {
    for (const char* name : kCommonFormats) {
      for (const Shape shape : shapes) visit(texelFormat(name), shape);
    }
  }

  using Format = const TexelFormat&;

  void addFormats() {
    for (Format format : texelFormats()) {
      for (const Shape shape : kFlatShapes) {
        if (exists(format, shape)) add("load", format, shape, Load);
      }
    }
    for (const auto& group : {std::pair("point", kPoint), {"linear", kLinear}, {"trilinear", kTrilinear}}) {
      forEveryFormat(
          kShapes, [&](Format format, Shape shape) { add(group.first, format, shape, Level, group.second); });
    }
    forCommonFormats(kShapes, [&](Format format, Shape shape) {
      for (const D3D11_FILTER filter : kMixedFilters) add("min-and-mag", format, shape, Level, filter);
    });
  }

  void addAddressing() {
    forCommonFormats(kFlatShapes, [&](Format format, Shape shape) {
      for (int mode = D3D11_TEXTURE_ADDRESS_WRAP; mode <= D3D11_TEXTURE_ADDRESS_MIRROR_ONCE; ++mode) {
        Case& test = add("address-modes", format, shape, Level, random_.pick(kUnmixedFilters));
        setModes(test, static_cast<D3D11_TEXTURE_ADDRESS_MODE>(mode));
        test.places = Places::Far;
      }
    });
    forEveryFormat({Plane, Volume}, [&](Format format, Shape shape) {
      Case& test = add("border", format, shape, Level, random_.pick(kUnmixedFilters));
      if (shape == Plane) setModes(test, D3D11_TEXTURE_ADDRESS_BORDER);
      test.sampler.AddressW = D3D11_TEXTURE_ADDRESS_BORDER;
    });
    forCommonFormats(kFlatShapes, [&](Format format, Shape shape) {
      for (const Operation operation : {Load, Sample, Bias, Level, Grad}) {
        Case& test = add("offsets", format, shape, operation, random_.pick(kUnmixedFilters));
        test.offset = Offset::Literal;
        if (random_.oneIn(4)) test.sampler.AddressU = D3D11_TEXTURE_ADDRESS_BORDER;
      }
    });
    forEveryFormat({Cube}, [&](Format format, Shape) {
      add("cube-seams", format, random_.pick({Cube, CubeArray}), Level, random_.pick({kLinear, kTrilinear}))
          .places = Places::Seams;
    });
    forCommonFormats({LineArray, PlaneArray, CubeArray}, [&](Format format, Shape shape) {
      Case& test = add("array-index", format, shape, Level, kPoint);
      test.places = Places::LayerTies;
      test.firstLayer = test.isCube() ? kCubeFaces : 1;
      test.layers += test.firstLayer;
    });
    forCommonFormats({Line, Plane}, [&](Format format, Shape shape) {
      for (const int32_t edge : {16384, 10007}) {
        const bool tall = shape == Plane && random_.oneIn(2);
        const int32_t across = shape == Plane ? 2 : 1;
        resize(add("long-edges", format, shape, Level), {tall ? across : edge, tall ? edge : across, 1});
      }
    });
  }

  void addLevelsOfDetail() {
    forCommonFormats({Plane, Volume}, [&](Format format, Shape shape) {
      add("mip-ties", format, shape, Level, kPoint).places = Places::LevelTies;
    });
    for (const auto& group : {std::pair("sample", Sample), {"sample-grad", Grad}}) {
      forCommonFormats(kShapes, [&](Format format, Shape shape) {
        for (const Slopes slopes : {Slopes::Aligned, Slopes::Skewed}) {
          add(group.first, format, shape, group.second, random_.pick(kUnmixedFilters)).slopes = slopes;
        }
      });
    }
    forCommonFormats(kShapes, [&](Format format, Shape shape) {
      for (const Operation operation : {Bias, Level, Grad}) {
        add("bias", format, shape, operation, random_.pick(kUnmixedFilters)).sampler.MipLODBias =
            random_.between(-3, 3);
      }
    });
    forCommonFormats(kShapes, [&](Format format, Shape shape) {
      for (const D3D11_FILTER filter : {kLinear, kTrilinear, random_.pick(kMixedFilters)}) {
        // Now and then the two conflict.
        D3D11_SAMPLER_DESC& sampler = add("lod-clamps", format, shape, Level, filter).sampler;
        sampler.MinLOD = random_.between(-1, 2);
        sampler.MaxLOD = random_.between(-0.5F, 4);
      }
    });
    forCommonFormats(kShapes, [&](Format format, Shape shape) {
      add("view-levels", format, shape, random_.pick({Level, Grad})).firstLevel = 1;
      Case& test = add("view-levels", format, shape, Level);
      test.firstLevel = static_cast<int32_t>(random_.below(2));
      test.resourceClamp = random_.between(0, static_cast<float>(test.levels - 1));
    });
    for (const auto& [group, slopes] :
         {std::pair("lod-aligned", Slopes::Aligned), {"lod-skewed", Slopes::Skewed}}) {
      for (const Shape shape : kShapes) {
        for (const Operation operation : {Sample, Bias, Grad}) {
          Case& test = add(group, texelFormat("R32_FLOAT"), shape, operation);
          test.texels = Texels::Levels;
          test.slopes = slopes;
        }
      }
    }
  }

  void addGathers() {
    forEveryFormat({Plane, Cube}, [&](Format format, Shape shape) {
      if (random_.oneIn(2)) shape = shape == Plane ? PlaneArray : CubeArray;
      Case& test = add("gather", format, shape, Gather, random_.pick(kUnmixedFilters));
      test.channel = random_.below(4);
      if (test.isCube()) test.places = Places::Seams;
      if (!test.isCube() && random_.oneIn(4)) test.sampler.AddressV = D3D11_TEXTURE_ADDRESS_BORDER;
    });
    forCommonFormats(kPlanes, [&](Format format, Shape shape) {
      for (const Offset offset : {Offset::Literal, Offset::PerPixel}) {
        Case& test = add("gather-offsets", format, shape, Gather);
        test.offset = offset;
        test.channel = static_cast<uint32_t>(shape) % 4;
      }
    });
  }

  void addComparisons() {
    for (Format format : texelFormats()) {
      if (!format.canCompare()) continue;
      for (const Shape shape : kGatherShapes) {
        for (const D3D11_FILTER filter : kUnmixedFilters) {
          Case& test = add("comparison", format, shape, random_.pick({Compare, CompareLevelZero}), filter);
          if (test.isCube()) test.places = Places::Seams;
          if (shape == Plane && random_.oneIn(2)) test.offset = Offset::Literal;
          if (!test.isCube() && random_.oneIn(2)) setModes(test, D3D11_TEXTURE_ADDRESS_BORDER);
        }
        Case& test = add("gather-comparison", format, shape, GatherCompare);
        if (test.isCube()) test.places = Places::Seams;
        if (!test.isCube()) test.offset = random_.pick({Offset::None, Offset::Literal, Offset::PerPixel});
      }
      add("comparison", format, Line, CompareLevelZero).sampler.MipLODBias = random_.between(0, 2);
      for (int function = D3D11_COMPARISON_NEVER; function <= D3D11_COMPARISON_ALWAYS; ++function) {
        Case& test = add("comparison-ties", format, Plane, CompareLevelZero);
        test.sampler.ComparisonFunc = static_cast<D3D11_COMPARISON_FUNC>(function);
        test.places = Places::ReferenceTies;
      }
    }
  }

  void addReductions() {
    for (const auto& group : {std::pair("minimum", Reduction::Minimum), {"maximum", Reduction::Maximum}}) {
      const auto addOne = [&](Format format, Shape shape) {
        add(group.first, format, shape, Level, reducing(random_.pick({kLinear, kTrilinear}), group.second));
      };
      forEveryFormat({Plane}, addOne);
      forCommonFormats(kShapes, addOne);
    }
  }

  void addAnisotropy() {
    for (const Texels texels : {Texels::Smooth, Texels::Levels}) {
      const bool smooth = texels == Texels::Smooth;
      for (const uint32_t limit : {1, 2, 4, 8, 16}) {
        for (const Shape shape : kPlanes) {
          for (const Operation operation : {Sample, Grad}) {
            Case& test = add(smooth ? "anisotropic" : "lod-anisotropic",
                             texelFormat(smooth ? "R8G8B8A8_UNORM" : "R32_FLOAT"), shape, operation,
                             D3D11_FILTER_ANISOTROPIC);
            resize(test, {256, random_.pick({128, 256}), 1});
            test.layers = std::min(test.layers, 2);
            test.texels = texels;
            test.slopes = Slopes::Stretched;
            test.sampler.MaxAnisotropy = limit;
          }
        }
      }
    }
    // With a level given there is no footprint, and the filter is trilinear (§22.4.18).
    forCommonFormats(kShapes, [&](Format format, Shape shape) {
      add("anisotropic-level", format, shape, Level, D3D11_FILTER_ANISOTROPIC).sampler.MaxAnisotropy = 16;
    });
  }

  Random random_{1};
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Case> planCases() { return Planner().plan(); }

}  // namespace weft::test::sweep
