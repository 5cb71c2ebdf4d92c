# Draws docs/gflops.svg from what benches/sweep printed. Run it from the project's root.
set terminal svg size 760,420 font "sans-serif,13" background "white"
set output "docs/gflops.svg"
set datafile separator ","
set key outside right top autotitle columnhead
set logscale x 2
set logscale y 10
set xlabel "side of the square product"
set ylabel "GFLOP/s, resident"
set grid
# The baselines are dashed.
set for [line=1:7] style line line linecolor line linewidth 1.5 pointtype 7 pointsize 0.5
set for [line=2:4] style line line dashtype 2
set style line 1 linewidth 3
plot for [line=1:7] "docs/gflops.csv" using 1:line+1 with linespoints linestyle line
