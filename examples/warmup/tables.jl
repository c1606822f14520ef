# usage: julia tables.jl [KIB]. One loop, compiled for Int and for UInt, over two equal tables.
# A table that nearly fills the level-2 cache fits or not by the luck of its physical pages.
const LINE = 8 # words in a cache line

# One cycle through every line, in an order that no prefetcher follows.
function table(T, lines)
    words = zeros(T, lines * LINE)
    order = sortperm(hash.(1:lines)) .* LINE
    words[order] = circshift(order, 1)
    return words
end

@noinline function chase(words::Vector{T}) where {T}
    at = T(LINE)
    for _ in 1:200_000
        at = @inbounds words[at % Int]
    end
    return at
end

function main(kib)
    signed, unsigned = table(Int, 16kib), table(UInt, 16kib)
    for _ in 1:40, (label, words) in ("signed" => signed, "unsigned" => unsigned)
        start = time_ns()
        Base.donotdelete(chase(words))
        stop = time_ns()
        println(label, ": ", stop - start, " ns @", stop)
    end
end

level2_kib() = parse(Int, readchomp(`getconf LEVEL2_CACHE_SIZE`)) ÷ 1024
main(isempty(ARGS) ? 3 * level2_kib() ÷ 4 : parse(Int, ARGS[1]))
