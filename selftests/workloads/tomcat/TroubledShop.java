// SPDX-License-Identifier: GPL-2.0-only
// The shop with three faults. Each request queues for one lock and leaks a receipt, and a request
// for /supplier hangs on a socket that never answers. Every 20 ms, the program adds a line to the
// file "waited", with the time and with all the waiting for the lock so far, both in nanoseconds.

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class TroubledShop extends Shop {
    final ServerSocket supplier = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    final ReentrantLock stock = new ReentrantLock();
    final List<long[]> receipts = new ArrayList<>();
    final AtomicLong waited = new AtomicLong();

    TroubledShop() throws IOException {}

    void askSupplier() throws IOException {
        try (Socket socket = new Socket(supplier.getInetAddress(), supplier.getLocalPort())) {
            socket.getInputStream().read();
        }
    }

    void keepReceipt() {
        receipts.add(new long[510]);
    }

    void reserve() {
        long before = System.nanoTime();

        stock.lock();
        try {
            waited.addAndGet(System.nanoTime() - before);
            keepReceipt();
            LockSupport.parkNanos(1_000_000);
        } finally {
            stock.unlock();
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getRequestURI().equals("/supplier")) {
            askSupplier();
        }
        reserve();
        super.doGet(request, response);
    }

    public static void main(String[] arguments) throws Exception {
        TroubledShop shop = new TroubledShop();
        PrintStream log = new PrintStream("waited");

        serve(shop);
        while (true) {
            Thread.sleep(20);
            log.println(System.nanoTime() + " " + shop.waited);
        }
    }
}
