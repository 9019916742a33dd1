/* Two halves of the world each make their own run through the library. Every rank prints its seed and digest. */
#include <bale/bale.h>
#include <bale/mpi.h>
#include <inttypes.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Comm half = MPI_COMM_NULL;
    if (argc != 2 || MPI_Init(&argc, &argv) || MPI_Comm_rank(MPI_COMM_WORLD, &rank) ||
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half))
        return 1;
    bale_model *model = NULL;
    bale_result result = {0};
    bale_run_options options = bale_run_defaults();
    options.swarm.has_seed = true;
    options.swarm.seed = (uint64_t)rank % 2;
    options.output = rank % 2 ? "odd.vtkhdf" : "even.vtkhdf";
    const bool failed =
        bale_mpi_agree(half, bale_model_load(argv[1], &model)) || bale_mpi_run(half, model, &options, &result);
    printf("%d %016" PRIx64 "%s\n", rank % 2, result.digest, failed ? bale_message() : "");
    bale_model_free(model);
    return MPI_Comm_free(&half) || MPI_Finalize() || failed;
}
