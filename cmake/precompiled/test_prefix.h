// The outside headers that most tests include.
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <span>
