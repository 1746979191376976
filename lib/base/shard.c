#include "base/shard.h"

#include "base/message.h"
#include "base/number.h"
#include "base/size_limits.h"

#include <math.h>

Shard shard_parse(const char *text)
{
    if (!text)
        return (Shard){0};
    Text rest = text_of(text), first = {0};
    double number = 0, count = 0;
    text_split(&rest, '/', &first);
    if (!number_parse(first, &number) || !number_parse(rest, &count) || number != floor(number) ||
        count != floor(count) || number < 1 || number > count || count > LIMIT_SHARDS)
        fail_usage("--shard takes I/N, with I from 1 to N and N at most %d, not '%s'", LIMIT_SHARDS,
                   text);
    return (Shard){(size_t)number, (size_t)count};
}

ShardRange shard_range(Shard shard, size_t total)
{
    if (shard.count == 0)
        return (ShardRange){0, total};
    size_t first = (shard.number - 1) * total / shard.count;
    return (ShardRange){first, shard.number * total / shard.count - first};
}
