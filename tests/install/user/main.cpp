// Runs a swarm into user.vtkhdf, and prints bale's version and the digest.
#include <bale/bale.h>
#include <cinttypes>
#include <cstdio>

int main(int argc, char **argv)
{
    bale_run_options options = bale_run_defaults();
    options.output = "user.vtkhdf";
    bale_model *model = nullptr;
    bale_result result{};
    const bool failed = argc != 2 || bale_model_load(argv[1], &model) || bale_run(model, &options, &result);
    if (failed)
        std::fprintf(stderr, "%s\n", bale_message());
    else
        std::printf("%s %016" PRIx64 "\n", bale_version(), result.digest);
    bale_model_free(model);
    return failed;
}
