#include "roma/sample.h"

#include "base/limits.h"

Sample sample_new(size_t count, size_t set_size)
{
    Sample sample = {NEW(uint32_t, (count * set_size)), NEW(double, count), .count = count};
    for (size_t s = 0; s < STATISTICS; s++)
        sample.values[s] = NEW(double, count);
    return sample;
}

void sample_free(Sample *sample)
{
    free(sample->sets);
    free(sample->weights);
    for (size_t s = 0; s < STATISTICS; s++)
        free(sample->values[s]);
}

Trial *sampler_begin_group(const Sampler *sampler, size_t stage, size_t group, Random *random)
{
    /* The weights' hash stays out of the stream, so that negating them changes nothing. */
    *random = random_stream(sampler->seed,
                            hash_mix(sampler->family.size) + stage * SAMPLE_GROUPS + group);
    Trial *trial = sampler->trials[threads_index()];
    trial_begin(trial);
    return trial;
}
