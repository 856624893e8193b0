#include "runtime/command_line.h"
#include "runtime/failure.h"
#include "tools/bcast/sweep.h"

namespace weft::bcast {
namespace {

struct Choices {
  std::vector<std::string> algorithms;
  std::vector<std::uint64_t> chunks = kUsualChunks;
  std::vector<std::uint32_t> radixes = kUsualRadixes;
};

std::vector<BroadcastMethod> methods_of(const Choices& choices, bool gpu) {
  std::vector<BroadcastMethod> methods;
  for (const std::string_view name : kBroadcastAlgorithms) {
    const BroadcastAlgorithm algorithm = parse_broadcast_algorithm(name).value();
    const bool possible = gpu || !uses_nccl(algorithm);
    const bool named = std::ranges::find(choices.algorithms, name) != choices.algorithms.end();
    if (named && !possible) throw Failure(std::string{name} + " needs GPU buffers", "add --gpu");
    if (named || (possible && choices.algorithms.empty())) {
      std::ranges::copy(variants_of(algorithm, choices.chunks, choices.radixes),
                        std::back_inserter(methods));
    }
  }
  return methods;
}

}  // namespace
}  // namespace weft::bcast

int main(int argc, char** argv) {
  using namespace weft;
  CLI::App app{"Times broadcast algorithms beside the MPI library's, and checks every payload.",
               "weft-bcast"};
  app.footer("Example: srun -N 8 weft-bcast > sweep.txt; weft advise 4217 --sweep sweep.txt");
  app.option_defaults()->always_capture_default()->delimiter(',');
  bcast::SweepSettings settings;
  bcast::Choices choices;
  const auto add_size = [&](const char* name, auto& value, const char* help, std::uint64_t least) {
    app.add_option(name, value, help)
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(least, std::uint64_t{1} << 30).description(""))
        ->type_name("BYTES");
  };
  app.add_option("--algorithms", choices.algorithms, "Those to run; all by default")
      ->check(CLI::IsMember(
          std::vector<std::string>(kBroadcastAlgorithms.begin(), kBroadcastAlgorithms.end())))
      ->default_str("");
  add_size("--smallest", settings.smallest, "The first size, which is then doubled", 1);
  add_size("--largest", settings.largest, "The last size, such as 64M; 1G at most", 1);
  add_size("--chunks", choices.chunks, "The sizes of a pipeline's pieces, from 1K", 1024);
  app.add_option("--radixes", choices.radixes, "For k-nomial trees")->check(CLI::Range(2, 1024));
  app.add_option("--repeats", settings.repeats, "Timed broadcasts for each line")
      ->check(CLI::Range(1, 100000));
  app.add_option("--root", settings.root, "The rank that sends")->check(CLI::Range(0, 1 << 30));
  CLI::Option* gpu = app.add_flag("--gpu", settings.gpu, "Keep the payload on GPUs, and add NCCL");
  app.add_flag("--staged", settings.staged, "Give MPI host memory even if it takes a GPU's")
      ->needs(gpu);
  app.add_flag("--edges", settings.edges, "Also print the bytes that each rank sent to each other");

  return run_program(app, argc, argv, [&] {
    if (settings.smallest > settings.largest)
      throw Failure("--smallest is above --largest", "give both");
    settings.methods = bcast::methods_of(choices, settings.gpu);
    bcast::run_sweep(settings);
    return 0;
  });
}
