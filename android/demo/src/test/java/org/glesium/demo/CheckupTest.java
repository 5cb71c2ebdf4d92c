package org.glesium.demo;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.Test;

public final class CheckupTest {
    @Test(timeout = 300_000)
    public void pausingDuringWorkCancelsItAndResumingStartsAfresh() throws InterruptedException {
        BlockingQueue<String> screen = new LinkedBlockingQueue<>();
        Checkup checkup = new Checkup(screen::add);
        checkup.resume();
        String report = screen.take();

        checkup.benchmark(2048);
        assertEquals("Multiplying...", screen.take());
        checkup.pause();
        checkup.selfTest();
        checkup.resume();
        assertEquals(report, screen.take());

        checkup.benchmark(32);
        screen.take();
        String result = screen.take();
        assertTrue(result, result.startsWith("32 x 32 product"));
        checkup.destroy();
    }
}
