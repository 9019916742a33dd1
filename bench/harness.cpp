#include "harness.h"

#include <benchmark/benchmark.h>
#include <chrono>
#include <map>
#include <string>

namespace
{
std::map<std::string, double> baseline_rates;
bool failed = false;

void measure(benchmark::State &state, const std::string &job, bool is_baseline, bench_work work)
{
    double items = 0;
    double seconds = 0;
    while (state.KeepRunning()) {
        if (work.prepare)
            work.prepare(work.context);
        const auto start = std::chrono::steady_clock::now();
        const double done = work.run(work.context);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (work.tidy)
            work.tidy();
        if (done == 0) {
            failed = true;
            state.SkipWithError("failed");
            return;
        }
        state.SetIterationTime(taken.count());
        items += done;
        seconds += taken.count();
    }
    state.SetItemsProcessed(static_cast<int64_t>(items));
    state.SetLabel(is_baseline ? "baseline" : "");
    if (is_baseline)
        baseline_rates[job] = items / seconds;
    else if (baseline_rates[job] > 0)
        state.counters["ratio"] = items / seconds / baseline_rates[job];
}
} // namespace

void bench_add(const char *job, const char *variant, bench_work work)
{
    const bool is_baseline = baseline_rates.emplace(job, 0).second;
    const std::string name = std::string(job) + "/" + variant;
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers.
    auto *added = benchmark::RegisterBenchmark(name.c_str(), measure, std::string(job), is_baseline, work);
    added->UseManualTime()->Unit(benchmark::kMillisecond);
    if (work.is_brief)
        added->MinTime(0.01);
}

void bench_describe(const char *key, const char *value) { benchmark::AddCustomContext(key, value); }

int bench_run_all(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return failed ? 1 : 0;
}
