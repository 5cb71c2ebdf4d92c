# Compares the multiply's instruction counts (the second file) with the recorded ones (the first).
# Fails if a shader's instructions for each multiply-add have moved by over a tenth. A gain must be
# recorded too, or it could be lost again unnoticed.
BEGIN { FS = "\t"; SLACK = 1.1 }

function complain(message) {
    print message
    complaints++
}

FNR == 1 { next }
{ shader = $1 " " $2; cost = $3 / $4 }
FILENAME == ARGV[1] { recorded[shader] = cost; next }
!(shader in recorded) { complain(shader " is not in the table"); next }
{
    if (cost > recorded[shader] * SLACK || cost < recorded[shader] / SLACK) {
        complain(sprintf("%s takes %.1f instructions a multiply-add, and took %.1f", shader, cost, recorded[shader]))
    }
    delete recorded[shader]
}

END {
    for (shader in recorded) complain(shader " is in the table, but no longer among the shaders")
    exit complaints > 0
}
