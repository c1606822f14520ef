# usage: julia twins.jl [ITERATIONS]. One loop, compiled for Int and for UInt.
const channel = haskey(ENV, "WHYSLOWER_FD") ? fdio(parse(Int, ENV["WHYSLOWER_FD"])) : stdout

function timed(work, label, argument)
    start = time_ns()
    result = work(argument)
    stop = time_ns()
    write(channel, string(label, ": ", stop - start, " ns @", stop, "\n"))
    return result
end

@noinline function scramble(state)
    for _ in 1:1_000_000
        state = xor(state, state << 13) * oftype(state, 31) + one(state)
    end
    return state
end

function main(iterations)
    signed, unsigned = Int(1), UInt(1)
    for _ in 1:iterations
        signed = timed(scramble, "signed", signed)
        unsigned = timed(scramble, "unsigned", unsigned)
    end
    flush(channel)
    return signed % UInt == unsigned
end

exit(main(isempty(ARGS) ? 100 : parse(Int, ARGS[1])) ? 0 : 1)
