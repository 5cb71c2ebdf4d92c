# Turns the output of draw_shaders, with the driver's standard error mixed in, into one line a program:
#
#   NAME  INSTRUCTIONS|FAILED  DETAIL
#
# Variables: `chip`, which the renderer's name must contain, and `words`, the units a driver counts
# for one instruction.
BEGIN { FS = OFS = "\t" }

function fail(why) {
    if (problem == "") problem = why
}

function finish() {
    if (statistics == "") fail("no statistics for the fragment shader")
    if (!vertex_compiled) fail("no statistics for the vertex shader")
    if (problem != "") {
        print name, "FAILED", problem
    } else {
        count = split(statistics, fields, ", *")
        detail = ""
        for (i = 2; i <= count; i++) {
            if (fields[i] ~ /(loops|spills:fills|threads|temps|full|waves) *$/) detail = detail ", " fields[i]
        }
        print name, (fields[1] + 0) / words, substr(detail, 3)
    }
    name = ""
}

$2 == "renderer" {
    name = $1
    problem = statistics = vertex_compiled = ""
    if (index($3, chip) == 0) fail("the renderer is " $3 ", not " chip)
    next
}
name == "" { next }
$2 == "error" { fail($3); next }
$2 == "message" {
    if ($3 ~ /(VERT|VERTEX|POSITION) shader: /) vertex_compiled = 1
    # Some drivers compile a guess at link time, so the last message is the one for the draw.
    if (sub(/.*FRAG(MENT)? shader: /, "", $3)) statistics = $3
    next
}
$2 == "done" { finish(); next }
tolower($0) ~ /fail|error|too many|exceed/ { fail($0) }

END {
    if (name != "") {
        fail("the compiler crashed or hung")
        finish()
    }
}
