// The notation in which intrinsics are written.
#pragma once

#include "hlsl/builder.h"

namespace weft::hlsl {

/// Float values with operators, so that formulas read as formulas.
struct Real {
  Builder* builder;
  Values values;

  Real with(Values other) const { return {builder, std::move(other)}; }
  Real constant(float value) const { return with({builder->real(value)}); }
  Real bits(uint32_t value) const { return with({builder->constant(value)}); }
  Real apply(Opcode opcode) const { return with(builder->lanewise(opcode, {values})); }
  Real apply(Opcode opcode, const Real& other) const {
    return with(builder->lanewise(opcode, {values, other.values}));
  }
  Real pick(std::initializer_list<size_t> lanes) const {
    Values picked;
    for (const size_t lane : lanes) picked.push_back(values[lane]);
    return with(std::move(picked));
  }

  Real operator-() const { return with(builder->negate(values)); }
  Real operator+(const Real& other) const { return apply(Opcode::Add, other); }
  Real operator-(const Real& other) const { return *this + -other; }
  Real operator*(const Real& other) const { return apply(Opcode::Mul, other); }
  Real operator/(const Real& other) const { return apply(Opcode::Div, other); }
  Real operator<(const Real& other) const { return apply(Opcode::Lt, other); }
  Real operator&(const Real& other) const { return apply(Opcode::And, other); }
  Real operator+(float other) const { return *this + constant(other); }
  Real operator*(float other) const { return *this * constant(other); }
  Real operator<(float other) const { return *this < constant(other); }
};

inline Real select(const Real& test, const Real& yes, const Real& no) {
  return test.with(test.builder->select(test.values, yes.values, no.values));
}

}  // namespace weft::hlsl
