#include "collectors/gpu/short_name.h"

#include <gmock/gmock.h>

namespace weft::gpu_agent {
namespace {

std::string shortened(std::string name) { return shorten_name(name.data()); }

TEST(ShortName, KeepsTheScopesAndTheName) {
  EXPECT_EQ(shortened("main"), "main");
  EXPECT_EQ(shortened("(anonymous namespace)::exchange(unsigned long)"), "exchange");
  EXPECT_EQ(shortened("c10::ptr<c10d::Work, c10::null<c10d::Work> > c10d::Group::collective<"
                      "c10d::Group::reduce(at::Tensor&)::{lambda(int)#1}>(int) [clone .cold]"),
            "c10d::Group::collective");
  EXPECT_EQ(shortened("Grid<float>::size() const &"), "Grid::size");
  EXPECT_EQ(shortened("void copy<4>(char const*)"), "copy");
}

TEST(ShortName, KeepsOperatorsAndLambdas) {
  EXPECT_EQ(shortened("Grid::operator<<(int)"), "Grid::operator<<");
  EXPECT_EQ(shortened("Solver::step(int) const::{lambda(int)#2}::operator()(int) const"),
            "Solver::step::{lambda#2}::operator()");
}

}  // namespace
}  // namespace weft::gpu_agent
