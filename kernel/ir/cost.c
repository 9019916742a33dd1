#include "ir/cost.h"

/* Beyond their loads and stores. Those of operations that swarms do not use are left out. */
static const uint8_t extra_costs[] = {[BALE_OP_DIVIDE] = 12,
                                      [BALE_OP_SQRT] = 24,
                                      [BALE_OP_OTHER_LEG] = 24,
                                      [BALE_OP_LENGTH] = 24,
                                      [BALE_OP_DISTANCE] = 24,
                                      [BALE_OP_MOD] = 24,
                                      [BALE_OP_SINCOS] = 32,
                                      [BALE_OP_EXP] = 32,
                                      [BALE_OP_LOG] = 32,
                                      [BALE_OP_NORMALIZE] = 24,
                                      [BALE_OP_DIRECTION_TO] = 24,
                                      [BALE_OP_PROJECT] = 24,
                                      [BALE_OP_BOUNCE] = 24,
                                      [BALE_OP_TRIANGLE_NORMAL] = 48,
                                      [BALE_OP_TRIANGLE_AREA] = 48,
                                      [BALE_OP_SPHERE_SUPPORT] = 24,
                                      [BALE_OP_ATAN2] = 60,
                                      [BALE_OP_ASIN] = 80,
                                      [BALE_OP_ACOS] = 80,
                                      [BALE_OP_SPHERE_POINT] = 60,
                                      [BALE_OP_POWER] = 120,
                                      [BALE_OP_ANGLE] = 120,
                                      [BALE_OP_SIGNED_ANGLE] = 120,
                                      [BALE_OP_SEES] = 120,
                                      [BALE_OP_FROM_AXIS_ANGLE] = 100,
                                      [BALE_OP_FACE] = 120,
                                      [BALE_OP_COMPASS_FACE] = 60,
                                      [BALE_OP_AIM] = 240,
                                      [BALE_OP_COMPASS_AIM] = 240,
                                      [BALE_OP_HULL_SUPPORT] = 240,
                                      [BALE_OP_CONVEX_DISTANCE] = 255,
                                      [BALE_OP_LOG10] = 80,
                                      [BALE_OP_LOG1P] = 48,
                                      [BALE_OP_EXPM1] = 32,
                                      [BALE_OP_TANH] = 48,
                                      [BALE_OP_ERF] = 80,
                                      [BALE_OP_FRESNEL] = 60,
                                      [BALE_OP_REFRACT] = 90,
                                      [BALE_OP_HENYEY_GREENSTEIN] = 24,
                                      [BALE_OP_LOOK_UP] = 8,
                                      [BALE_OP_SAMPLE] = 240,
                                      [BALE_OP_LOCATE] = 240,
                                      [BALE_OP_RECORD] = 32,
                                      [BALE_OP_NATIVE] = 0};

enum { COST_OF_TURN = 24, COST_OF_FORWARD = 9, COST_OF_UNIFORM = 32, COST_OF_VARIATE = 72 };

unsigned bale_cost_of(const bale_instruction *instruction)
{
    const bale_motion *motion = &instruction->motion;
    if (instruction->shared)
        return 0;
    if (instruction->opcode == BALE_OP_DRAW)
        return instruction->variate == BALE_UNIFORM ? COST_OF_UNIFORM : COST_OF_VARIATE;
    if (instruction->opcode != BALE_OP_MOTION)
        return extra_costs[instruction->opcode] + instruction->input_count / 2U + 2U * instruction->output_count;
    unsigned cost = motion->forward ? COST_OF_FORWARD : 0;
    for (size_t k = 0; k < 2 && motion->turns[k]; k++)
        cost += COST_OF_TURN + (motion->in_degrees[k] ? extra_costs[BALE_OP_SINCOS] : 0U);
    return cost;
}
