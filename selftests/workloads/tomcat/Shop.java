// SPDX-License-Identifier: GPL-2.0-only
// A service on Tomcat, which answers with a sorted list of prices. It listens on a free port of
// the loopback interface, and prints "ready PORT".

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.catalina.startup.Tomcat;

public class Shop extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("application/json");
        response.getWriter().print(new Random().ints(40, 1, 10_000).sorted()
            .mapToObj(cents -> String.format("{\"price\": %d.%02d}", cents / 100, cents % 100))
            .collect(Collectors.joining(", ", "[", "]")));
    }

    static Tomcat serve(Shop shop) throws Exception {
        Tomcat tomcat = new Tomcat();

        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Tomcat.addServlet(tomcat.addContext("", null), "shop", shop).addMapping("/*");
        tomcat.start();
        System.out.println("ready " + tomcat.getConnector().getLocalPort());
        return tomcat;
    }

    public static void main(String[] arguments) throws Exception {
        serve(new Shop()).getServer().await();
    }
}
